#include "tools/figure/figure_run.h"

bool takes_begin(Study *study, Takes *takes, Error *error) {
    ARRAY_EXTEND(*takes, study->cases.count);
    for (size_t i = 0; i < takes->count; i++) {
        FigureRun *take = &takes->items[i];
        *take = (FigureRun){&study->cases.items[i].input, study->cases.items[i].label};
        if (!subjects_find(study, take->input, &take->subjects, error))
            return false;
    }
    return true;
}

void takes_free(Takes *takes) {
    for (size_t i = 0; i < takes->count; i++) {
        free(takes->items[i].subjects.items);
        free(takes->items[i].moments.items);
        free(takes->items[i].framed.items);
    }
    free(takes->items);
}

bool takes_match(const FigureRun *first, const FigureRun *second) {
    const Model *a = &first->input->model, *b = &second->input->model;
    for (size_t id = 0; a->bodies.count == b->bodies.count && id < a->bodies.count; id++)
        if (strcmp(a->bodies.items[id].name, b->bodies.items[id].name) != 0)
            return false;
    return a->bodies.count == b->bodies.count;
}
