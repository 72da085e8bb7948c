// The keys of bonds and force chains.
#pragma once

#include "scene/fields/fields.h"

extern const FieldTable BONDS_TABLE, FORCE_CHAINS_TABLE;
