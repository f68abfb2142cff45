/** The native agent: its protocol (docs/contributing/agent-protocol.md), and the supervision of its process. */
@NullMarked
package dev.belfry.node.agent;

import org.jspecify.annotations.NullMarked;
