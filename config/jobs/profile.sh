# shellcheck shell=sh
# For /etc/profile.d/belfry.sh, only where jobs that Slurm does not start use a UCX that never reads /etc/ucx.
# It names the directory and exports no setting, because a login shell outlives revisions. A user's own is left alone.
if [ -z "${UCX_CONFIG_DIR-}" ] && [ -d /var/lib/belfry-ucx ]; then
    export UCX_CONFIG_DIR=/var/lib/belfry-ucx
    # UCX reads that variable, and then every rank warns that it is unused.
    export UCX_WARN_UNUSED_ENV_VARS="${UCX_WARN_UNUSED_ENV_VARS-n}"
fi
