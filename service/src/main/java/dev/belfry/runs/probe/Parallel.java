package dev.belfry.runs.probe;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.springframework.core.task.SimpleAsyncTaskExecutor;

/** Runs tasks side by side, on threads that end with the call. */
public final class Parallel {
    private Parallel() {}

    /** The results, in the order of the tasks. An interrupt cancels them all, and the first task's failure is the call's. */
    static <T> List<T> all(String name, int threadsMax, List<Callable<T>> tasks) {
        ExecutorService pool = Executors.newFixedThreadPool(threadsMax, task -> new Thread(task, name));
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(tasks)) {
                results.add(await(result));
            }
            return results;
        } catch (InterruptedException e) {
            throw cancelled();
        } finally {
            pool.shutdownNow();
        }
    }

    /** Begins a task on a thread of its own. Cancel it when its result is no longer wanted. */
    public static <T> Future<T> start(String name, Callable<T> task) {
        return new SimpleAsyncTaskExecutor(name + "-").submit(task);
    }

    /** The task's result, or the exception that it threw. */
    public static <T> T await(Future<T> task) {
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : new IllegalStateException(e);
        } catch (InterruptedException e) {
            throw cancelled();
        }
    }

    private static CancellationException cancelled() {
        Thread.currentThread().interrupt();
        return new CancellationException();
    }
}
