// The CSV writer.
#include "io/trajectory/csv_export.h"

#include "core/base/escape.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "core/geom/shape_data.h"
#include "physics/audit/strain.h"

#include <string.h>

const char *const CSV_TABLE_NAMES[] = {"bodies", "audit", "impacts", "joints", "soft", NULL};

bool csv_write_header(OutputFile *file, CsvTable table, const RunUnits *units, bool has_meshes,
                      Error *error) {
    static const char *const headers[] = {
        [CSV_BODIES] = "frame,time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,radius,r,g,b,"
                       "shape,sx,sy,sz,mass",
        [CSV_AUDIT] = "frame,time,bodies,kinetic_energy,potential_energy,total_energy,energy_added,"
                      "momentum_x,momentum_y,momentum_z,"
                      "angular_momentum_x,angular_momentum_y,angular_momentum_z,"
                      "penetration,penetration_a,penetration_b,impacts,max_speed,still",
        [CSV_IMPACTS] = "frame,time,body_a,body_b,x,y,z,nx,ny,nz,speed,impulse",
        [CSV_JOINTS] = "frame,time,joint,type,body_a,body_b,holds,force,torque,ended,effort",
        [CSV_SOFT] = "frame,time,body,volume,volume_ratio,least_volume_ratio,least_stretch,"
                     "greatest_stretch",
    };
    // A further column, which repeats the time, shows that it is only a count. Such a run has no
    // work.
    const char *end = units->counter && table <= CSV_AUDIT ? ",step"
                      : table == CSV_AUDIT                 ? ",work"
                                                           : "";
    char *line = text_format("%s%s%s\n", headers[table], end,
                             has_meshes && table == CSV_BODIES ? ",mesh,mesh_scale" : "");
    bool ok = output_file_write(file, line, strlen(line), error);
    free(line);
    return ok;
}

static void add_number(Bytes *row, double number) { text_append_cell(row, ',', number); }

static void add_if_known(Bytes *row, bool is_known, double number) {
    if (is_known)
        add_number(row, number);
    else
        text_append(row, ",");
}

static void add_vector(Bytes *row, Vec3 v) {
    add_number(row, v.x);
    add_number(row, v.y);
    add_number(row, v.z);
}

static void begin_row(Bytes *row, size_t keyframe, const Frame *frame) {
    row->count = 0;
    text_append(row, "%zu", keyframe);
    add_number(row, frame->time);
}

static bool end_row(Bytes *row, OutputFile *file, Error *error) {
    ARRAY_PUSH(*row, '\n');
    return output_file_write(file, row->items, row->count, error);
}

static void add_body(Bytes *row, const BodyState *state, const Body *body, bool has_color) {
    Quat q = state->pose.orientation;
    escape_csv_cell(row, body->name);
    add_vector(row, state->pose.position);
    add_number(row, q.w);
    add_vector(row, quat_vector_part(q));
    add_vector(row, state->motion.velocity);
    add_vector(row, state->motion.spin);
    ShapeKind kind = body->shape.kind;
    add_if_known(row, SHAPE_TRAITS[kind].is_round, body_state_shape(state, body).half.x);
    if (has_color)
        add_vector(row, body_state_color(state, body));
    else
        text_append(row, ",,,");
    escape_csv_cell(row, SHAPE_NAMES[kind]);
    if (kind != SHAPE_SPHERE && kind != SHAPE_PLANE)
        add_vector(row, vec3_scale(body->shape.half, 2));
    else
        text_append(row, ",,,");
}

static void add_mesh(Bytes *row, const Body *body, const char *file) {
    escape_csv_cell(row, file ? file : "");
    add_if_known(row, file, file ? shape_data_scale(body->shape) : 0);
}

bool csv_write_bodies(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                      const Scene *scene, const TextList *mesh_files, Error *error) {
    Bytes row = {0};
    begin_row(&row, keyframe, frame);
    size_t shared = row.count;
    RunUnits units = run_units(model);
    bool ok = true;
    for (size_t i = 0; ok && i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        row.count = shared;
        const Body *body = &model->bodies.items[state->id];
        // On import, a colour would paint over the materials of a mesh's file.
        bool wears_file = mesh_files->count && mesh_files->items[body->desc_index] &&
                          scene->body_descs.items[body->desc_index].mesh_materials.count &&
                          state->tint.keep.x == 1;
        add_body(&row, state, body, !wears_file);
        add_if_known(&row, units.has_masses, body_state_mass(state, body));
        if (units.counter)
            add_number(&row, frame->time);
        if (mesh_files->count)
            add_mesh(&row, body, mesh_files->items[body->desc_index]);
        ok = end_row(&row, file, error);
    }
    free(row.items);
    return ok;
}

static void add_impact(Bytes *row, const Impact *impact, const Model *model) {
    add_number(row, impact->time);
    escape_csv_cell(row, model_name(model, impact->a));
    escape_csv_cell(row, model_name(model, impact->b));
    add_vector(row, impact->position);
    // Keyframes hold these four as floats, so more digits would be noise.
    Vec3 normal = vec3_add(impact->normal, vec3_splat(0));
    text_append(row, ",%.7g,%.7g,%.7g,%.7g", normal.x, normal.y, normal.z, impact->speed);
    add_number(row, impact->impulse);
}

bool csv_write_impacts(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                       Error *error) {
    Bytes row = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < frame->impacts.count; i++) {
        row.count = 0;
        text_append(&row, "%zu", keyframe);
        add_impact(&row, &frame->impacts.items[i], model);
        ok = end_row(&row, file, error);
    }
    free(row.items);
    return ok;
}

static void add_joint(Bytes *row, const Joint *joint, JointState state, const Model *model,
                      const Scene *scene) {
    const JointDesc *desc = &scene->joints.items[joint->desc_index];
    if (desc->name)
        escape_csv_cell(row, desc->name);
    else
        add_number(row, joint->desc_index);
    escape_csv_cell(row, JOINT_NAMES[desc->type]);
    for (int side = 0; side < JOINT_ENDS; side++)
        escape_csv_cell(row,
                        joint->ids[side] == WORLD_ID ? "" : model_name(model, joint->ids[side]));
    add_vector(row, (Vec3){isinf(state.end) != 0, state.force, state.torque});
    add_if_known(row, !isinf(state.end), state.end);
    add_if_known(row, desc->motor != NULL, state.effort);
}

bool csv_write_joints(OutputFile *file, size_t keyframe, const Frame *frame, const Model *model,
                      const Scene *scene, Error *error) {
    Bytes row = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < model->joints.count; i++) {
        begin_row(&row, keyframe, frame);
        add_joint(&row, &model->joints.items[i], joint_soft_joint(&frame->joint_soft, i), model,
                  scene);
        ok = end_row(&row, file, error);
    }
    free(row.items);
    return ok;
}

bool csv_write_soft_bodies(OutputFile *file, size_t keyframe, const Frame *frame,
                           const Model *model, Error *error) {
    Bytes row = {0};
    bool ok = true;
    for (const SoftBodyDesc *soft_desc = model->soft_bodies.items;
         ok && soft_desc < model->soft_bodies.items + model->soft_bodies.count; soft_desc++) {
        if (!frame_find(frame, soft_desc->id))
            continue;
        const Body *body = &model->bodies.items[soft_desc->id];
        Strain strain = strain_measure(soft_desc, &frame->joint_soft);
        begin_row(&row, keyframe, frame);
        escape_csv_cell(&row, body->name);
        // Keyframes hold the nodes as floats.
        text_append(&row, ",%.7g,%.7g,%.7g,%.7g,%.7g", strain.volume * shape_volume(body->shape),
                    strain.volume, strain.min_volume, strain.shortest, strain.longest);
        ok = end_row(&row, file, error);
    }
    free(row.items);
    return ok;
}

bool csv_write_audit(OutputFile *file, size_t keyframe, const Frame *frame,
                     const AuditSample *sample, const Model *model, const Scene *scene,
                     Error *error) {
    Totals totals = sample->totals;
    Penetration penetration = sample->penetration;
    Bytes row = {0};
    begin_row(&row, keyframe, frame);
    text_append(&row, ",%zu", frame->states.count);
    RunUnits units = run_units(model);
    bool has_potential = units.has_masses && run_has_potential_energy(scene);
    add_if_known(&row, units.has_masses, totals.kinetic);
    add_if_known(&row, has_potential, totals.potential);
    add_if_known(&row, has_potential, totals_energy(totals));
    add_if_known(&row, has_potential, sample->energy_added);
    for (int i = 0; i < 6; i++)
        add_if_known(&row, units.has_masses,
                     vec3_at(i < 3 ? totals.momentum : totals.angular_momentum, i % 3));
    add_if_known(&row, units.has_penetration, penetration.depth);
    bool overlaps = units.has_penetration && penetration.depth > 0;
    escape_csv_cell(&row, overlaps ? model_name(model, penetration.a) : "");
    escape_csv_cell(&row, overlaps ? model_name(model, penetration.b) : "");
    if (frame->has_impact_records)
        text_append(&row, ",%zu", frame->impacts.count);
    else
        text_append(&row, ",");
    add_number(&row, sample->max_speed);
    text_append(&row, ",%d", sample->still);
    add_number(&row, units.counter ? frame->time : sample->work);
    bool ok = end_row(&row, file, error);
    free(row.items);
    return ok;
}
