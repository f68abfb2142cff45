# scripts/package lays the files out, and defines tree, belfry_version, belfry_release and packager.

# The programs are built already, and may be for another architecture.
%global __os_install_post %{nil}
%global debug_package %{nil}
%global _build_id_links none
# Nearly all of it is jars, which are compressed already. Every rpm since Enterprise Linux 8's reads gzip.
%global _binary_payload w1.gzdio
%global __requires_exclude_from ^/usr/share/

Name: belfry
Version: %{belfry_version}
Release: %{belfry_release}
Summary: Control plane for the mlx5 send path
License: Unspecified
# Libraries are required by soname and symbol version, so MLNX_OFED's serve as well as the distribution's.
AutoProv: no
Requires: java-17-headless, jansson >= 2.11
Requires(post): systemd
Requires(preun): systemd, coreutils, findutils, /usr/bin/setpriv, java-17-headless
Suggests: ucx

%description
Belfry says what UCX's MMIO_MODE and BF_COPY_MODE will do on a node, proves a
setting by ringing real doorbells, publishes it where UCX reads it, and keeps
watching.

%install
cp -al "%{tree}/." "%{buildroot}"
ln -s ../jvm/jre-17 "%{buildroot}/usr/lib/belfry/jre"

%post
systemd-sysusers belfry.conf
systemd-tmpfiles --create belfry.conf
# Only the first time, so that an operator's choice to disable it survives an upgrade.
[ "$1" -gt 1 ] || systemctl --quiet --no-reload enable belfry.service || true

%posttrans
# Only by now has an upgrade removed the old jars.
rm -f /usr/lib/belfry/lib/*.jsa
/usr/lib/belfry/libexec/belfry-archive-classes || true
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || true
    systemctl try-restart belfry-agent.service belfry.service || true
    ! systemctl --quiet is-enabled belfry.service || systemctl start belfry.service || true
fi

%preun
# An upgrade leaves the settings published, so that jobs never see a gap.
[ "$1" -eq 0 ] || exit 0
[ ! -d /run/systemd/system ] || systemctl stop belfry.service belfry-agent.service || true
systemctl --quiet --no-reload disable belfry.service belfry-agent.service || true
/usr/lib/belfry/libexec/belfry-before-removal ""
rm -f /usr/lib/belfry/lib/*.jsa

%postun
[ "$1" -eq 0 ] || exit 0
# Nothing is left to clear a verdict.
rm -rf /run/belfry
[ ! -d /run/systemd/system ] || systemctl daemon-reload || true

%files
%dir /etc/belfry
%config(noreplace) /etc/belfry/belfry.yaml
/usr/bin/belfry
/usr/bin/belfry-agent
/usr/lib/belfry
/usr/lib/systemd/system/belfry.service
/usr/lib/systemd/system/belfry-agent.service
/usr/lib/sysusers.d/belfry.conf
/usr/lib/tmpfiles.d/belfry.conf
/usr/share/belfry
/usr/share/doc/belfry
