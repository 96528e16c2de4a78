# A bare Debian in $root, of the machine's own release and from its own mirror.
# shellcheck shell=sh disable=SC2016,SC2154
root=$work/root

# bootstrap [OPTION]... takes debootstrap's.
bootstrap() {
    [ "$(id -u)" = 0 ] || skip "debootstrap needs root"
    need debootstrap debootstrap
    origin=$(apt-get indextargets --format '$(CODENAME) $(REPO_URI)' 'Label: Debian' | sort | head -n 1)
    [ -n "$origin" ] || skip "this machine's apt has no mirror of Debian"
    rm -rf --one-file-system "$root"
    debootstrap --variant=minbase "$@" "${origin% *}" "$root" "${origin#* }" >"$work/debootstrap.log"
    # What the machine needs to reach its mirrors, and to spare a disk the waits for a system that is thrown away.
    cp /etc/hosts "$root/etc"
    apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date >"$root/etc/apt/apt.conf.d/dates"
    cp /etc/ssl/certs/ca-certificates.crt "$root/etc/machine-certificates.crt"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
}

# inside SCRIPT runs it there, with none of our variables. The mounts end with it.
inside() {
    unshare --mount sh -ec '
        mount --bind "$0" "$0"
        for folder in dev proc sys; do mount --rbind /$folder "$0/$folder"; done
        exec chroot "$0" env -i HOME=/root PATH=/usr/sbin:/usr/bin PIP_CERT=/etc/machine-certificates.crt sh -ec "$1"
    ' "$root" "$1"
}
