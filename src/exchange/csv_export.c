#include "exchange/csv_export.h"

#include "base/text.h"

#include <string.h>

bool csv_write_header(OutputFile *file, Error *error) {
    static const char header[] =
        "frame,time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,radius,r,g,b,shape,sx,sy,sz,mass\n";
    return output_file_write(file, header, strlen(header), error);
}

// Twelve digits show a micrometre at 100 km, and hide rounding such as 0.30000000000000004.
static void add_number(Bytes *row, double number) { text_append(row, ",%.12g", number + 0.0); }

static void add_vector(Bytes *row, Vec3 v) {
    add_number(row, v.x);
    add_number(row, v.y);
    add_number(row, v.z);
}

// A spreadsheet would run a cell that starts like a formula, so an apostrophe goes in front.
// One that starts with an apostrophe gets another, so a reader can always drop the first.
static void add_text(Bytes *row, const char *text) {
    char first = text[strspn(text, " ")];
    bool guarded = first && strchr("=+-@'\t\r", first);
    bool quoted = guarded || strpbrk(text, ",;\"\t\r\n");
    text_append(row, ",%s%s", quoted ? "\"" : "", guarded ? "'" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            ARRAY_PUSH(*row, '"');
        ARRAY_PUSH(*row, (uint8_t)*at);
    }
    if (quoted)
        ARRAY_PUSH(*row, '"');
}

static void add_body(Bytes *row, const BodyState *state, const Body *body) {
    Quat q = state->pose.orientation;
    add_text(row, body->name);
    add_vector(row, state->pose.position);
    add_number(row, q.w);
    add_vector(row, (Vec3){q.x, q.y, q.z});
    add_vector(row, state->motion.velocity);
    add_vector(row, state->motion.spin);
    if (body->shape.kind == SHAPE_SPHERE)
        add_number(row, state->radius);
    else
        text_append(row, ",");
    add_vector(row, state_color(state, body));
    add_text(row, SHAPE_NAMES[body->shape.kind]);
    if (body->shape.kind == SHAPE_BOX)
        add_vector(row, vec3_scale(body->shape.half, 2));
    else
        text_append(row, ",,,");
    add_number(row, body->mass);
}

bool csv_write_frame(OutputFile *file, size_t keyframe, const Frame *frame, const Cast *cast,
                     Error *error) {
    Bytes row = {0};
    text_append(&row, "%zu", keyframe);
    add_number(&row, frame->time);
    size_t shared = row.count;
    bool ok = true;
    for (size_t i = 0; ok && i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        row.count = shared;
        add_body(&row, state, &cast->bodies.items[state->id]);
        ARRAY_PUSH(row, '\n');
        ok = output_file_write(file, row.items, row.count, error);
    }
    free(row.items);
    return ok;
}
