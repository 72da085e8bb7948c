// The keys of shots and titles. Their moments are checked in animation/edit.c.
#include "core/model/shot.h"
#include "scene/schema/schema_macros.h"

static bool check_shot(const void *value, const JsonLocation *location, Error *error) {
    const ShotDesc *shot = value;
    JsonLocation title = location_of_key(location, "title"),
                 body = location_of_key(location, "body");
    if (shot->titles.count > MAX_TITLES)
        return FAIL_AT(&title, error, "more than the limit of %d", MAX_TITLES);
    return !body.node || shot->from.name || shot->to.name ||
           FAIL_AT(&body, error,
                   "this says whose event to wait for, so \"from\" or \"to\" must be an event");
}

// clang-format off
#define LENGTH_RANGE RANGE(0, 1e9)
#define MOMENT_RANGE RANGE(-1e30, 1e30)

#define OWNER Title
static const Field TITLE_FIELDS[] = {
    {KEY("text", NAME, text, LOOK | REQUIRED | LONG_TEXT | MULTILINE, "shown as it is typed")},
    {KEY("subtitle", NAME, subtitle, LOOK | LONG_TEXT | MULTILINE, "smaller text below it")},
    {KEY("start", NUMBER, start, LOOK, "seconds of movie into the shot"), LENGTH_RANGE},
    {KEY("duration", NUMBER, duration, LOOK, "seconds of movie; else to the shot's end"), RANGE(1e-9, 1e9)},
    {KEY("fade", NUMBER, fade, LOOK, "seconds of movie to come and go within the shot"), LENGTH_RANGE},
    {KEY("place", CHOICE, place, LOOK, "the center on a card, and else the bottom"),
     NAMES("bottom", "center", "top")},
    {KEY("font", CHOICE, font, LOOK, "the typeface"), NAMES("sans", "serif")},
    {KEY("size", NUMBER, size, LOOK, "scales the text"), RANGE(0.1, 10)},
    {KEY("color", COLOR, color, LOOK, "of the text")},
    {KEY("card", COLOR, card, LOOK, "covers the whole picture, behind the text")},
    {KEY("shade", NUMBER, shade, LOOK, "the opacity of the card, or of the band behind the text"), RANGE(0, 1)},
};
static const FieldTable TITLE_TABLE =
    TABLE(TITLE_FIELDS, NULL, .duration = NAN, .fade = 0.3, .place = PLACE_UNSET, .size = 1,
          .color = UNSET_VECTOR, .card = UNSET_VECTOR, .shade = NAN);
#undef OWNER

#define OWNER ShotDesc
static const Field SHOT_FIELDS[] = {
    {KEY("from", NUMBER_OR_NAME, from, LOOK, "a moment, as --at takes it; else where the shot before ends"),
     MOMENT_RANGE},
    {KEY("to", NUMBER_OR_NAME, to, LOOK, "a moment; else the run's end"), MOMENT_RANGE},
    {KEY("body", NUMBER_OR_NAME, body, LOOK | INTEGRAL, "the body whose events those are"), RANGE(0, MAX_BODIES)},
    {KEY("speed", NUMBER, speed, LOOK, "multiplies render.speed, in place of render.ramps"), RANGE(1e-9, 1e9)},
    {KEY("hold", NUMBER, hold, LOOK, "seconds of movie for which it freezes at from"), LENGTH_RANGE},
    {KEY("camera", OPTIONAL, camera, LOOK, "in place of the scene's"), .table = &CAMERA_TABLE},
    {KEY("title", LIST, titles, LOOK | SINGULAR | SHORTHAND, "text over the shot"), .table = &TITLE_TABLE},
    {KEY("fade_in", NUMBER, fade_in, LOOK, "seconds of movie"), LENGTH_RANGE},
    {KEY("fade_out", NUMBER, fade_out, LOOK, "seconds of movie"), LENGTH_RANGE},
    {KEY("fade_color", COLOR, fade_color, LOOK, "else black, or a white or transparent background")},
    {KEY("dissolve", NUMBER, dissolve, LOOK, "seconds of movie for which it overlaps the shot before"),
     LENGTH_RANGE},
};
const FieldTable SHOT_TABLE = TABLE(SHOT_FIELDS, check_shot, .speed = NAN, .fade_color = UNSET_VECTOR);
#undef OWNER
// clang-format on
