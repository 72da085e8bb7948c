// A ring of blocks between a producer thread and its consumer.
#include "io/trajectory/read_ahead.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// The producer is the quicker, and is woken once for several blocks.
enum { SLOTS = 3, BLOCKS_PER_SLOT = 4 };

typedef struct {
    Bytes bytes;
    ByteStream stream; // after they were read
    bool failed;       // in the block that follows them
} Slot;

struct ReadAhead {
    pthread_t thread;
    sem_t filled, emptied;
    atomic_bool stops;
    ByteStream stream; // the producer's copy
    Progress silent;
    Error error;
    Slot slots[SLOTS];
    size_t taken;
    bool has_failed;
};

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) // a signal
        continue;
}

static void *produce(void *context) {
    ReadAhead *ahead = context;
    bool ok = true;
    for (size_t next = 0; ok && !ahead->stream.at_end; next++) {
        wait_for(&ahead->emptied);
        if (ahead->stops)
            break;
        Slot *slot = &ahead->slots[next % SLOTS];
        slot->bytes.count = 0;
        for (int block = 0; ok && block < BLOCKS_PER_SLOT && !ahead->stream.at_end; block++)
            ok = byte_stream_read(&ahead->stream, &slot->bytes, &ahead->error);
        slot->stream = ahead->stream;
        slot->failed = !ok;
        sem_post(&ahead->filled);
    }
    return NULL;
}

// A read from a pipe may never return, and then the thread could not be stopped.
ReadAhead *read_ahead_start(const ByteStream *stream) {
    if (!byte_stream_is_compressed(stream) || !stream->file_size || stream->at_end)
        return NULL;
    ReadAhead *ahead = memory_new(1, sizeof *ahead);
    ahead->stream = *stream;
    ahead->stream.progress = &ahead->silent;
    sem_init(&ahead->filled, 0, 0);
    sem_init(&ahead->emptied, 0, SLOTS);
    if (pthread_create(&ahead->thread, NULL, produce, ahead) == 0)
        return ahead;
    free(ahead);
    return NULL;
}

bool read_ahead_take(ReadAhead *ahead, ByteStream *stream, Bytes *bytes, Error *error) {
    if (ahead->has_failed)
        return FAIL(error, "%s", ahead->error.message);
    wait_for(&ahead->filled);
    const Slot *slot = &ahead->slots[ahead->taken++ % SLOTS];
    ARRAY_APPEND(*bytes, slot->bytes);
    const Progress *progress = stream->progress;
    *stream = slot->stream;
    stream->progress = progress;
    ahead->has_failed = slot->failed;
    sem_post(&ahead->emptied);
    return byte_stream_report(stream, error);
}

void read_ahead_stop(ReadAhead *ahead) {
    if (!ahead)
        return;
    ahead->stops = true;
    sem_post(&ahead->emptied);
    pthread_join(ahead->thread, NULL);
    sem_destroy(&ahead->filled);
    sem_destroy(&ahead->emptied);
    for (size_t i = 0; i < SLOTS; i++)
        free(ahead->slots[i].bytes.items);
    free(ahead);
}
