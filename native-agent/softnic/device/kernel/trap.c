/*
 * A store to a write-protected doorbell page raises SIGSEGV. An ST64B raises SIGILL on a CPU that
 * lacks it, and SIGBUS on one that has it, because the page is ordinary memory. Any other fault
 * goes to the program.
 */
#include "kernel/trap.h"

#include "base/real.h"
#include "base/threads.h"
#include "execution/poller.h"
#include "execution/uar.h"
#include "kernel/decode.h"

#include <errno.h>
#include <sys/auxv.h>

static const int trapped[] = {SIGSEGV, SIGBUS, SIGILL};

/* The handlers that the program installed, and that sigaction reports back to it. */
static struct sigaction programs_action[NSIG];
static atomic_bool installed;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return REAL(sigaction)(number, action, old);
}

static bool is_trapped(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL;
}

static void pass_on(int number, siginfo_t *info, ucontext_t *cpu)
{
    struct sigaction action = programs_action[number];
    bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) {
        return;
    }
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        /* A fault happens again on return, and then has its default effect. */
        real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (was_sent) {
            (void)raise(number);
        }
        return;
    }
    if ((action.sa_flags & (int)SA_RESETHAND) != 0) {
        programs_action[number] = (struct sigaction){.sa_handler = SIG_DFL};
    }
    sigset_t mask;
    sigorset(&mask, &cpu->uc_sigmask, &action.sa_mask);
    if ((action.sa_flags & SA_NODEFER) == 0) {
        sigaddset(&mask, number);
    }
    REAL(pthread_sigmask)(SIG_SETMASK, &mask, NULL);
    if ((action.sa_flags & SA_SIGINFO) != 0) {
        action.sa_sigaction(number, info, cpu);
    } else {
        action.sa_handler(number);
    }
}

static bool cpu_has_ls64(void)
{
    return (getauxval(AUXV_HWCAP3) & HWCAP3_HAS_LS64) != 0;
}

/* Returns false if the page has been opened since the fault, so that the store can just be rerun.
 */
static bool deliver(const struct store *store)
{
    size_t offset = 0;
    softnic_lock();
    struct uar *uar = uar_at(store->address, &offset);
    bool taken = uar != NULL && (!uar->open || store->st64b);
    if (taken) {
        blueflame_store(uar, offset, store);
        poller_note_store();
    }
    softnic_unlock();
    return taken;
}

/* The instruction runs again by itself, once the pages are open. */
static void give_up_trapping(const ucontext_t *cpu)
{
    const uint8_t *code = decode_instruction_at(cpu);
    softnic_lock();
    violate(RULE_UNKNOWN_ACCESS,
            "the instruction at %p (%02x %02x %02x %02x) reads a doorbell page, or is no plain "
            "store. Later stores go unchecked",
            (const void *)code, code[0], code[1], code[2], code[3]);
    poller_stop_trapping();
    softnic_unlock();
}

static bool serve(int number, const siginfo_t *info, ucontext_t *cpu)
{
    if (info->si_code <= 0 || (number == SIGILL ? !cpu_has_ls64() : !uar_covers(info->si_addr))) {
        return false;
    }
    struct store store;
    if (!decode_store(info, cpu, &store)) {
        if (number == SIGSEGV) {
            give_up_trapping(cpu);
        }
        return number == SIGSEGV;
    }
    if (!store.st64b && number != SIGSEGV) {
        return false;
    }
    if (store.st64b &&
        ((uintptr_t)store.address % sizeof store.bytes != 0 || !uar_covers(store.address))) {
        thread_raise_unhandled(SIGBUS); /* as the CPU would, for such a target */
    }
    if (deliver(&store)) {
        decode_skip(cpu);
    }
    return true;
}

static void on_signal(int number, siginfo_t *info, void *cpu)
{
    int saved_errno = errno;
    bool served = serve(number, info, cpu);
    errno = saved_errno;
    if (!served) {
        pass_on(number, info, cpu);
    }
}

static void stand_in_front(int number)
{
    /* The program may have an alternate stack on which to report that its own has overflowed. */
    struct sigaction ours = {
        .sa_sigaction = on_signal,
        .sa_flags = SA_SIGINFO | SA_RESTART | (programs_action[number].sa_flags & SA_ONSTACK),
    };
    sigfillset(&ours.sa_mask);
    real_sigaction(number, &ours, NULL);
}

/* This runs for every page, because a library may have reached sigaction without the hook. */
void trap_install(void)
{
    for (size_t i = 0; i < COUNT_OF(trapped); i++) {
        struct sigaction current;
        if (real_sigaction(trapped[i], NULL, &current) == 0 && current.sa_sigaction != on_signal) {
            programs_action[trapped[i]] = current;
            stand_in_front(trapped[i]);
        }
    }
    installed = true;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    if (!installed || !is_trapped(number)) {
        return real_sigaction(number, action, old);
    }
    struct sigaction previous = programs_action[number];
    if (action != NULL) {
        programs_action[number] = *action;
        stand_in_front(number);
    }
    if (old != NULL) {
        *old = previous;
    }
    return 0;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    if (!installed || !is_trapped(number)) {
        return REAL(signal)(number, handler);
    }
    struct sigaction old;
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &old);
    return old.sa_handler;
}

/* A thread that blocked these signals would be killed by its first doorbell. */
static const sigset_t *without_trapped(int how, const sigset_t *set, sigset_t *copy)
{
    if (set == NULL || how == SIG_UNBLOCK || simulation.root == NULL) {
        return set;
    }
    *copy = *set;
    for (size_t i = 0; i < COUNT_OF(trapped); i++) {
        sigdelset(copy, trapped[i]);
    }
    return copy;
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return REAL(pthread_sigmask)(how, without_trapped(how, set, &copy), old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t copy;
    return REAL(sigprocmask)(how, without_trapped(how, set, &copy), old);
}
