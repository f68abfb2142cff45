/* The limit on locked memory, which queues and registered buffers count against. */
#pragma once

/* In bytes, or -1 where none applies to this process. */
long long memlock_limit_bytes(void);
