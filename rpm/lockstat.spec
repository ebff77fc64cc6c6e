# SPDX-License-Identifier: GPL-2.0
# For RHEL 8, 9 and 10 and their rebuilds, so for rpm 4.14 and later. Debian's rpm builds it too.

%bcond_without libbpf

# Whether or not libbpf-devel happens to be installed.
%global settings LIBBPF=%{with libbpf} PREFIX=%{_prefix}
%global units %{_prefix}/lib/systemd/system
# As on RHEL: no version in the name of the documents' directory.
%define _docdir_fmt %%{NAME}

Name:           lockstat
Version:        0.1.0
Release:        1%{?dist}
Summary:        Kernel lock contention statistics
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 x86_64_v2 aarch64

# Elsewhere rpm does not know what is installed.
%if 0%{?rhel}%{?fedora}
BuildRequires:  elfutils-devel
BuildRequires:  elfutils-libelf-devel
BuildRequires:  gcc
BuildRequires:  gcc-c++
BuildRequires:  json-c-devel
BuildRequires:  libnl3-devel
BuildRequires:  make
BuildRequires:  ncurses-devel
BuildRequires:  pkgconfig
BuildRequires:  python3-docutils
%if %{with libbpf}
BuildRequires:  libbpf-devel
%endif
%endif

%global about %{expand:
lockstat shows which kernel locks are waited for, who waits and who holds
them, on a stock kernel and without BPF or a reboot.}

%description %{about}

%package dkms
Summary:        Kernel lock contention statistics - module source for DKMS
BuildArch:      noarch
# EPEL's dkms brings the compiler, and the kernel-devel of each installed flavour of kernel.
Requires:       dkms
Requires(preun): dkms
Recommends:     %{name}-tools

%description dkms %{about}

This package holds the source of the lockstat module. DKMS builds it for
each kernel whose headers are installed.

%package tools
Summary:        Kernel lock contention statistics - reader
Recommends:     %{name}-dkms

%description tools %{about}

This package holds lockstat-read, which prints what the module counts. It
reads saved results without the module.

%prep
%setup -q

%build
%set_build_flags
%make_build %{settings} user man

%install
make %{settings} DESTDIR=%{buildroot} CHANGELOG= install-tools install-dkms
# Debian 12's rpm would leave them as they are.
gzip -9n %{buildroot}%{_mandir}/man*/*

# The other tests need guests.
%check
user/lockstat-read --version | grep -Fx 'lockstat-read %{version}'
grep -Fx 'PACKAGE_VERSION="%{version}"' dkms.conf

# An upgrade runs the old package's preun after the new one's post, and to DKMS two releases of one
# version are the same module. So the old one always goes, and the new one comes last of all, when
# kernel-devel is there too. A failure here would keep rpm from removing the package.
%preun dkms
dkms remove -m %{name} -v %{version} --all || :

%posttrans dkms
%{_prefix}/lib/dkms/common.postinst %{name} %{version}

# No scriptlet applies presets, so the timer and the recorder are off until someone enables them.
%preun tools
if [ "$1" = 0 ]; then
    systemctl --no-reload disable --now lockstat-metrics.timer lockstat-record.service || :
fi

# After an upgrade, a recorder that runs is still the old program.
%postun tools
if [ "$1" != 0 ] && [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
    systemctl try-restart lockstat-record.service || :
fi

%files dkms
%license COPYING
%doc README.rst
%{_usrsrc}/%{name}-%{version}/

%files tools
%license COPYING
%doc CHANGELOG.rst docs/*.rst
%{_bindir}/lockstat-read
%{_datadir}/bash-completion/completions/lockstat-read
%{_datadir}/%{name}/
%{_mandir}/man*/lockstat*
%{units}/lockstat-metrics.*
%{units}/lockstat-record.service

%changelog
* Fri Dec 25 2026 Project maintainers <maintainers@users.noreply.project.example> - 0.1.0-1
- Initial release.
