// Brings an import's bonds and faces into its model and its keyframes.
#pragma once

#include "io/tpk/writer.h"
#include "io/trajectory/import.h"

// Once the model has the import's bodies.
bool source_connectivity_add(Import *import, Model *model, Error *error);

// Stores the lists that change at the keyframe that the writer is about to finish.
bool source_connectivity_write(const Import *import, TpkWriter *writer, Error *error);
