package dev.belfry.model.fences;

import dev.belfry.common.text.LowerCaseEnum;

/** What a WQE does. */
public enum Op implements LowerCaseEnum {
    SEND,
    RDMA_WRITE,
    RDMA_READ,
    COMPARE_SWAP,
    FETCH_ADD,
    UMR,
    TRANSPOSE,
    DMA_COPY,
    WAIT_ON_DATA;

    boolean atomic() {
        return this == COMPARE_SWAP || this == FETCH_ADD;
    }

    /** Whether the operation completes only when the responder has answered with data. */
    boolean awaitsResponse() {
        return this == RDMA_READ || atomic();
    }

    /** Whether it goes to the responder, in the transport's order. */
    boolean remote() {
        return this == SEND || this == RDMA_WRITE || awaitsResponse();
    }

    boolean writesMemory() {
        return this != UMR && this != WAIT_ON_DATA;
    }
}
