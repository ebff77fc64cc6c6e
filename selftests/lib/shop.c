// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "shop.h"
#include "text.h"

void (*shop_prepare)(void);

static char *next_line(const struct shop *shop)
{
	char *line = NULL;
	size_t size;

	REQUIRE(getline(&line, &size, shop->talk) > 0);
	return line;
}

struct shop shop_start(const char *program, const char *scene, const char *word)
{
	struct shop shop;
	int ends[2];

	REQUIRE(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
	shop.pid = fork();
	REQUIRE(shop.pid >= 0);
	if (!shop.pid) {
		dup2(ends[1], STDIN_FILENO);
		dup2(ends[1], STDOUT_FILENO);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (shop_prepare)
			shop_prepare();
		REQUIRE(!execl(program, program, scene, word, NULL));
	}
	close(ends[1]);
	shop.talk = fdopen(ends[0], "r");
	REQUIRE(!strcmp(next_line(&shop), "ready\n"));
	return shop;
}

char *shop_play(const struct shop *shop)
{
	REQUIRE(write(fileno(shop->talk), "\n", 1) == 1);
	return next_line(shop);
}

struct duel shop_duel(const struct shop *shop)
{
	struct duel duel;

	REQUIRE(sscanf(shop_play(shop), "%d %lld %d", &duel.waits, &duel.ns, &duel.line) == 3);
	return duel;
}

void shop_end(const struct shop *shop)
{
	REQUIRE(!kill(shop->pid, SIGKILL) && waitpid(shop->pid, NULL, 0) == shop->pid);
	fclose(shop->talk);
}

void shop_copy(const char *from, const char *to)
{
	int in = open(from, O_RDONLY), out = open(to, O_WRONLY | O_CREAT | O_TRUNC, 0755);

	REQUIRE(in >= 0 && out >= 0 && sendfile(out, in, NULL, text_size(in)) == text_size(in));
	close(in);
	close(out);
}
