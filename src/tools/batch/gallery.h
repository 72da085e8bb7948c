// A batch's gallery.html: one page with a card for each job. It has no script, and its links are
// relative to the batch's folder.
#pragma once

#include "tools/batch/batch.h"

// Appends the page.
void gallery_html(const Batch *batch, Bytes *out);
