#!/bin/sh
# For /etc/enroot/hooks.d/50-belfry.sh: containers get the settings that Belfry publishes, as variables.
# It is a hook because a file in environ.d would overwrite the values of an image or a job.
published=/var/lib/belfry-ucx

# A container that is pointed at a ucx.conf reads that instead.
! grep -q '^UCX_CONFIG_DIR=' "${ENROOT_ENVIRON:?}" || exit 0
if [ "${UCX_CONFIG_DIR:-$published}" != "$published" ]; then
    printf 'UCX_CONFIG_DIR=%s\n' "$UCX_CONFIG_DIR" >>"$ENROOT_ENVIRON"
elif [ -r "$published/ucx.env" ]; then
    sed -n "s/'//g; /^UCX_[A-Z0-9_]*=/p" "$published/ucx.env" | while IFS= read -r line; do
        grep -q "^${line%%=*}=" "$ENROOT_ENVIRON" || printf '%s\n' "$line" >>"$ENROOT_ENVIRON"
    done
fi
