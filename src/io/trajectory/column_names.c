// Matches column names against known aliases.
#include "io/trajectory/column_roles.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/units.h"

#include <ctype.h>

// Each role's own name, then the names that files give it, with the likeliest first. They are
// compared without punctuation, so "posx" is also "Pos.X". An XYZ property of several columns is
// numbered from 1. Names such as p_RS_R_x are the EuRoC data sets'.
static const char *const ALIASES[ROLES][2] = {
    [ROLE_ID] = {"id", "id|body|particleid|particleidentifier|bodyid|atomid|particle|trackid|"
                       "identifier|ids|name|object|ball|tag|link|linkname|bodyname"},
    [ROLE_TIME] = {"time",
                   "time|t|seconds|timestamp|stamp|simtime|simulationtime|elapsed|elapsedtime"},
    [ROLE_STEP] = {"step", "step|timestep|frame|iteration|iter|tick|frameid|frameno|framenumber"},
    [ROLE_X] = {"x", "x|posx|positionx|xpos|xposition|pos1|positions1|points0|xu|xs|xsu|rx|tx|"
                     "translationx|prsrx"},
    [ROLE_Y] = {"y", "y|posy|positiony|ypos|yposition|pos2|positions2|points1|yu|ys|ysu|ry|ty|"
                     "translationy|prsry"},
    [ROLE_Z] = {"z", "z|posz|positionz|zpos|zposition|pos3|positions3|points2|zu|zs|zsu|rz|tz|"
                     "translationz|prsrz"},
    [ROLE_QW] = {"qw", "qw|quatw|orientationw|quaternionw|rotw|rotationw|qrsw"},
    [ROLE_QX] = {"qx", "qx|quati|quatx|orientationx|quaternionx|qi|qrsx|rotx|rotationx"},
    [ROLE_QY] = {"qy", "qy|quatj|quaty|orientationy|quaterniony|qj|qrsy|roty|rotationy"},
    [ROLE_QZ] = {"qz", "qz|quatk|quatz|orientationz|quaternionz|qk|qrsz|rotz|rotationz"},
    [ROLE_VX] = {"vx", "vx|velx|velocityx|velo1|vel1|velocity1|velocities1|vrsrx"},
    [ROLE_VY] = {"vy", "vy|vely|velocityy|velo2|vel2|velocity2|velocities2|vrsry"},
    [ROLE_VZ] = {"vz", "vz|velz|velocityz|velo3|vel3|velocity3|velocities3|vrsrz"},
    [ROLE_WX] = {"wx", "wx|omegax|angularvelocityx|omega1|angularvelocity1"},
    [ROLE_WY] = {"wy", "wy|omegay|angularvelocityy|omega2|angularvelocity2"},
    [ROLE_WZ] = {"wz", "wz|omegaz|angularvelocityz|omega3|angularvelocity3"},
    [ROLE_R11] = {"r11", "r11"},
    [ROLE_R12] = {"r12", "r12"},
    [ROLE_R13] = {"r13", "r13"},
    [ROLE_R21] = {"r21", "r21"},
    [ROLE_R22] = {"r22", "r22"},
    [ROLE_R23] = {"r23", "r23"},
    [ROLE_R31] = {"r31", "r31"},
    [ROLE_R32] = {"r32", "r32"},
    [ROLE_R33] = {"r33", "r33"},
    [ROLE_RADIUS] = {"radius", "radius|radii|rad"},
    [ROLE_DIAMETER] = {"diameter", "diameter|diam"},
    [ROLE_SX] = {"sx", "sx|sizex|size1"},
    [ROLE_SY] = {"sy", "sy|sizey|size2"},
    [ROLE_SZ] = {"sz", "sz|sizez|size3"},
    [ROLE_EX] = {"shapex", "shapex|cshape1|cdiameter1|asphericalshape1|asphericalshapex"},
    [ROLE_EY] = {"shapey", "shapey|cshape2|cdiameter2|asphericalshape2|asphericalshapey"},
    [ROLE_EZ] = {"shapez", "shapez|cshape3|cdiameter3|asphericalshape3|asphericalshapez"},
    [ROLE_R] = {"r", "red|colorr|color1|r"},
    [ROLE_G] = {"g", "green|colorg|color2|g"},
    [ROLE_B] = {"b", "blue|colorb|color3|b"},
    [ROLE_MASS] = {"mass", "mass|masses|m"},
    [ROLE_FIXED] = {"fixed", "fixed"},
    [ROLE_COLOR] = {"color", "color|colour"},
    [ROLE_SHAPE] = {"shape", "shape"},
    [ROLE_TYPE] = {"type", "element|species|type|particletype|kind"},
    [ROLE_ROLL] = {"roll", "roll|rollangle"},
    [ROLE_PITCH] = {"pitch", "pitch|pitchangle"},
    [ROLE_YAW] = {"yaw", "yaw|yawangle|heading"},
    [ROLE_MESH] = {"mesh", "mesh|meshfile|meshpath"},
    [ROLE_MESH_SCALE] = {"mesh_scale", "meshscale"},
};

const char *role_name(Role role) { return ALIASES[role][0]; }

NormalizedName column_name_normalize(StringView name) {
    NormalizedName key = {{0}};
    for (size_t i = 0, length = 0; i < name.length && length < MAX_NAME_BYTES; i++)
        if (isalnum((uint8_t)name.at[i]) || (uint8_t)name.at[i] >= 0x80)
            key.text[length++] = name.at[i];
    return key;
}

StringView columns_split_suffix(StringView name, Role role, StringView *unit) {
    *unit = sv_skip(name, name.length);
    return role == ROLE_TIME      ? unit_split_suffixed(name, unit_is_time, unit)
           : role_is_length(role) ? unit_split_suffixed(name, unit_is_length, unit)
           : role_is_angle(role)  ? unit_split_angle(name, unit)
                                  : name;
}

int column_name_rank(StringView name, Role role) {
    enum { MAX_ALIASES = 100 };
    StringView unit;
    NormalizedName key = column_name_normalize(columns_split_suffix(name, role, &unit));
    int rank = sv_index_in(sv_from(key.text), ALIASES[role][1]);
    return rank >= 0 && unit.length ? rank + MAX_ALIASES : rank;
}

bool columns_look_like_header(const StringViews *names, const Trajectory *options) {
    int positions = 0;
    for (size_t i = 0; i < names->count && i < MAX_COLUMNS; i++) {
        StringView unit, name = unit_split_bracketed(names->items[i], &unit);
        char *assigned = options->columns && name.length && !decimal_is_number(name)
                             ? text_format("=%.*s", (int)name.length, name.at)
                             : NULL;
        positions += column_name_rank(name, ROLE_X) >= 0 || column_name_rank(name, ROLE_Y) >= 0 ||
                     (assigned && strcasestr(options->columns, assigned));
        free(assigned);
    }
    return positions >= 2;
}

bool columns_are_euroc(const Columns *columns) {
    return sv_starts_with(sv_from(columns_heading(columns, ROLE_X)->name), "p_rs");
}

bool columns_are_tum(const Columns *columns) {
    return strcmp(columns_heading(columns, ROLE_X)->name, "tx") == 0;
}
