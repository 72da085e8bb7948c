#include "model/assets.h"

void assets_free(Assets *assets) {
    for (size_t i = 0; i < assets->files.count; i++) {
        free(assets->files.items[i].name);
        free(assets->files.items[i].path);
        free(assets->files.items[i].picture.pixels);
        free(assets->files.items[i].content.items);
    }
    free(assets->files.items);
    *assets = (Assets){0};
}
