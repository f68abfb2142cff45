# shellcheck shell=bash
# make_sysfs DIRECTORY DEVICES: a tree of one-port mlx5 devices, with the files that a ConnectX has.
make_sysfs() {
    local device port name
    for ((device = 0; device < $2; device++)); do
        port=$1/class/infiniband/mlx5_$device/ports/1
        mkdir -p "$port"/{counters,hw_counters}
        for name in board_id fw_ver hca_type; do
            echo 1 >"$port/../../$name"
        done
        echo '4: ACTIVE' >"$port/state"
        echo '5: LinkUp' >"$port/phys_state"
        echo '400 Gb/sec (4X NDR)' >"$port/rate"
        for name in counters/{VL15_dropped,excessive_buffer_overrun_errors,link_{downed,error_recovery},symbol_error} \
            counters/{local_link_integrity_errors,{multi,uni}cast_{rcv,xmit}_packets,port_xmit_{discards,wait}} \
            counters/{port_{rcv,xmit}_{constraint_errors,data,packets},port_rcv_{,remote_physical_,switch_relay_}errors} \
            hw_counters/{duplicate_request,implied_nak_seq_err,lifespan,local_ack_timeout_err,out_of_{buffer,sequence}} \
            hw_counters/{packet_seq_err,{req,resp}_{cqe_error,cqe_flush_error,remote_access_errors},rnr_nak_retry_err} \
            hw_counters/{req_remote_invalid_request,resp_local_length_error,roce_adp_retrans{,_to}} \
            hw_counters/{roce_slow_restart{,_cnps,_trans},rx_{atomic,read,write}_requests,rx_dct_connect}; do
            echo "$RANDOM$RANDOM" >"$port/$name"
        done
    done
}
