// A field table as a JSON Schema, and as a page of the manual. `noun` is what its files are called.
#pragma once

#include "scene/fields/fields.h"

// Draft 7, which editors know best. It leaves out cross-field validation.
void fields_write_schema(const FieldTable *root, const char *noun, Bytes *text);

// In Markdown.
void fields_write_reference(const FieldTable *root, const char *noun, Bytes *text);
