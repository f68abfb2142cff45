#include "channel.h"

#include <fcntl.h>
#include <rdma/ib_user_verbs.h>
#include <sys/socket.h>
#include <unistd.h>

/* More than a socket of the default size can hold. */
enum {
    MAX_UNREAD = 512
};

static void release_channel(struct object *object)
{
    struct channel *channel = (struct channel *)object;
    if (descriptor_object(channel->program_fd) == object) {
        descriptor_bind(channel->program_fd, NULL);
    }
    close(channel->send_fd);
    close(channel->withdraw_fd);
}

struct channel *channel_new(struct context *context)
{
    /* Unlike a pipe, a socket can be read without blocking while the program's reads do block. */
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return NULL;
    }
    struct channel *channel = object_new(context, KIND_CHANNEL, sizeof *channel, release_channel);
    if (channel == NULL) {
        close(ends[0]);
        close(ends[1]);
        return NULL;
    }
    channel->program_fd = ends[0];
    channel->send_fd = ends[1];
    channel->withdraw_fd = fcntl(ends[0], F_DUPFD_CLOEXEC, 0);
    if (channel->withdraw_fd < 0 || !descriptor_bind(ends[0], &channel->object)) {
        object_destroy(channel);
        close(ends[0]);
        return NULL;
    }
    return channel;
}

void channel_closed_by_program(struct channel *channel)
{
    descriptor_bind(channel->program_fd, NULL);
    channel->program_fd = -1;
    /* One that is still in use goes with its context. */
    if (channel != channel->object.context->async) {
        object_destroy(channel);
    }
}

bool channel_send(struct channel *channel, const void *event, size_t size)
{
    return send(channel->send_fd, event, size, MSG_DONTWAIT | MSG_NOSIGNAL) == (ssize_t)size;
}

uint32_t channel_withdraw(struct channel *channel, uint64_t user_handle)
{
    static struct ib_uverbs_async_event_desc kept[MAX_UNREAD];
    size_t count = 0;
    size_t event_size = 0;
    uint32_t withdrawn = 0;
    while (count < MAX_UNREAD) {
        ssize_t size = recv(channel->withdraw_fd, &kept[count], sizeof *kept, MSG_DONTWAIT);
        if (size <= 0) {
            break;
        }
        event_size = (size_t)size;
        if (kept[count].element == user_handle) {
            withdrawn++;
        } else {
            count++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        channel_send(channel, &kept[i], event_size);
    }
    return withdrawn;
}

void async_event_raise(struct context *context, struct event_source *source,
                       enum ibv_event_type type)
{
    struct ib_uverbs_async_event_desc event = {.element = source->user_handle, .event_type = type};
    source->async_events += channel_send(context->async, &event, sizeof event);
}

uint32_t async_events_settle(struct context *context, const struct event_source *source)
{
    return source->async_events == 0
               ? 0
               : source->async_events - channel_withdraw(context->async, source->user_handle);
}
