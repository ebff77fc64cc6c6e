// SPDX-License-Identifier: GPL-2.0
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/* A server with no requests: its workers wait for work. */
class IdlePool {
	public static void main(String[] arguments) {
		((ThreadPoolExecutor)Executors.newFixedThreadPool(32)).prestartAllCoreThreads();
		System.out.println("the pool is idle");
	}
}
