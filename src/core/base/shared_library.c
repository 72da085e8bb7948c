#include "core/base/shared_library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static bool load(const SharedLibrary *library, const char *soname, Error *error) {
    void *handle = dlopen(soname, RTLD_LAZY);
    for (size_t i = 0; i < library->count; i++) {
        void *address = handle ? dlsym(handle, library->functions[i].name) : NULL;
        if (!address)
            return FAIL(error, "%s", dlerror());
        memcpy(library->functions[i].pointer, (const void *)&address, sizeof address);
    }
    if (library->configure)
        library->configure();
    return true;
}

bool shared_library_load_as(SharedLibrary *library, const char *soname, Error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool ok = library->is_loaded = library->is_loaded || load(library, soname, error);
    pthread_mutex_unlock(&lock);
    return ok;
}

bool shared_library_load(SharedLibrary *library, Error *error) {
    return shared_library_load_as(library, library->soname, error);
}
