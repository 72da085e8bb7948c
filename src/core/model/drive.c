// Evaluates a drive: constant velocity and spin, a sinusoidal shake, and keys with lerp and slerp.
#include "core/model/drive.h"

static Vec3 rotation_vector(Rotation rotation) {
    return vec3_scale(vec3_normalize(rotation.axis), rotation.degrees * (PI / 180));
}

// A rotation vector in world axes. About one axis the angles subtract, so that whole turns count.
// Otherwise it is the shortest arc.
static Vec3 turn_between(Rotation from, Rotation to) {
    Vec3 a = rotation_vector(from), b = rotation_vector(to);
    if (vec3_length(vec3_cross(a, b)) <= 1e-12 * vec3_length(a) * vec3_length(b))
        return vec3_sub(b, a);
    Quat turn = quat_mul(rotation_to_quat(to), quat_inverse(rotation_to_quat(from)));
    Vec3 axis = quat_vector_part(turn);
    double angle = 2 * scalar_atan2(vec3_length(axis), fabs(turn.w));
    return vec3_scale(vec3_normalize(axis), turn.w < 0 ? -angle : angle);
}

static DriveChannel make_channel(const Drive *drive, bool of_rotations, Arena *arena) {
    DriveChannel channel = {arena_new(arena, drive->keys.count, sizeof(DriveKnot))};
    const DriveKey *last = NULL;
    for (size_t i = 0; i < drive->keys.count; i++) {
        const DriveKey *key = &drive->keys.items[i];
        if (of_rotations ? !key->rotation : !vec3_is_given(key->position))
            continue;
        if (last) {
            Vec3 change = of_rotations ? turn_between(*last->rotation, *key->rotation)
                                       : vec3_sub(key->position, last->position);
            channel.items[channel.count - 1].rate =
                vec3_scale(change, 1 / (key->time - last->time));
        }
        Pose pose = {key->position,
                     of_rotations ? rotation_to_quat(*key->rotation) : QUAT_IDENTITY};
        channel.items[channel.count++] = (DriveKnot){key->time, pose};
        last = key;
    }
    return channel;
}

void drive_complete(Drive *drive, Vec3 group_position, Arena *arena) {
    drive->positions = make_channel(drive, false, arena);
    drive->rotations = make_channel(drive, true, arena);
    drive->group_position = group_position;
}

void drive_change_clock(Drive *drive, double zero, double rate, Arena *arena) {
    drive->start = -zero / rate;
    drive->velocity = vec3_scale(drive->velocity, rate);
    drive->spin = vec3_scale(drive->spin, rate);
    if (drive->shake) {
        Shake *shake = arena_new(arena, 1, sizeof *shake);
        *shake = (Shake){drive->shake->amplitude, drive->shake->frequency * rate};
        drive->shake = shake;
    }
    DriveKey *keys = arena_new(arena, drive->keys.count, sizeof *keys);
    for (size_t i = 0; i < drive->keys.count; i++) {
        keys[i] = drive->keys.items[i];
        keys[i].time = (keys[i].time - zero) / rate;
    }
    drive->keys.items = keys;
}

// How many knots lie at or before the time.
static size_t knots_until(DriveChannel channel, double time) {
    size_t low = 0, high = channel.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (channel.items[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The knot that starts the interval round the time. Before the first key, the body holds still.
static DriveKnot knot_at(DriveChannel channel, double time) {
    size_t passed = knots_until(channel, time);
    return passed ? channel.items[passed - 1] : (DriveKnot){time, channel.items[0].pose};
}

DriveState drive_state(const Drive *drive, Pose start, Vec3 centre, double time) {
    Vec3 origin = vec3_sub(start.position, quat_rotate(start.orientation, centre));
    DriveKnot move = {drive->start, {origin}, drive->velocity},
              turn = {drive->start, start, drive->spin};
    if (drive->positions.count) {
        move = knot_at(drive->positions, time);
        if (vec3_is_given(drive->group_position))
            move.pose.position =
                vec3_add(move.pose.position, vec3_sub(origin, drive->group_position));
    }
    if (drive->rotations.count)
        turn = knot_at(drive->rotations, time);
    Vec3 position = vec3_add_scaled(move.pose.position, move.rate, time - move.time);
    Vec3 velocity = move.rate;
    if (drive->shake) {
        Shake shake = *drive->shake;
        SinCos phase = scalar_sin_cos_turns(shake.frequency * (time - drive->start));
        position = vec3_add_scaled(position, shake.amplitude, phase.sin);
        velocity = vec3_add_scaled(velocity, shake.amplitude, 2 * PI * shake.frequency * phase.cos);
    }
    Quat orientation =
        quat_integrate(turn.pose.orientation, vec3_scale(turn.rate, time - turn.time));
    Vec3 arm = quat_rotate(orientation, centre);
    return (DriveState){{vec3_add(position, arm), orientation},
                        {vec3_add(velocity, vec3_cross(turn.rate, arm)), turn.rate}};
}

static double next_knot(DriveChannel channel, double time) {
    size_t passed = knots_until(channel, time);
    return passed < channel.count ? channel.items[passed].time : INFINITY;
}

double drive_next_key(const Drive *drive, double time) {
    return scalar_min(next_knot(drive->positions, time), next_knot(drive->rotations, time));
}

static double max_rate(DriveChannel channel, Vec3 constant) {
    double rate = vec3_length(constant);
    for (size_t i = 0; i < channel.count; i++)
        rate = scalar_max(rate, vec3_length(channel.items[i].rate));
    return rate;
}

static double shake_speed(const Shake *shake) {
    return shake ? vec3_length(shake->amplitude) * 2 * PI * shake->frequency : 0;
}

double drive_max_speed(const Drive *drive) {
    return max_rate(drive->positions, drive->velocity) + shake_speed(drive->shake);
}

double drive_max_spin(const Drive *drive) { return max_rate(drive->rotations, drive->spin); }

double drive_max_acceleration(const Drive *drive) {
    return drive->shake ? shake_speed(drive->shake) * 2 * PI * drive->shake->frequency : 0;
}
