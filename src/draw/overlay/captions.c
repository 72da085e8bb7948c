#include "draw/overlay/captions.h"

#include "draw/overlay/marks.h"

// In ems.
#define ROW_HEIGHT 2.0
#define PADDING 0.55

enum { LABEL_BYTES = TICK_TEXT_BYTES + 32 };

static Point baseline_in_row(Rect row, TextStyle style) {
    return (Point){row.x, row.y + (row.height + CAP_HEIGHT * style.size) / 2};
}

static void write_time(const Captions *captions, double time, char label[LABEL_BYTES]) {
    char number[TICK_TEXT_BYTES];
    const RunUnits *units = &captions->units;
    if (units->counter)
        snprintf(number, sizeof number, "%.15g", floor(run_units_clock(units, time) + 1e-3));
    else
        ticks_format(time, captions->time_step,
                     scalar_max(fabs(captions->first), fabs(captions->last)), number);
    snprintf(label, LABEL_BYTES, "%s%s%s%s", run_units_time_prefix(units), number,
             units->time ? " " : "", units->time ? units->time : "");
}

// The card is as wide as the longest stamp needs, so that it holds still. Returns its width.
static double draw_time(cairo_t *cr, const Captions *captions, double time, Rect room) {
    Theme theme = captions->theme;
    TextStyle style = {theme.em, theme.ink, ALIGN_RIGHT};
    char label[LABEL_BYTES];
    double width = 0, padding = PADDING * theme.em;
    const double times[] = {captions->first, captions->last, time};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        write_time(captions, times[i], label);
        width = scalar_max(width, lettering_width(label, style) + 2 * padding);
    }
    Rect card = {room.x + room.width - width, room.y, width, ROW_HEIGHT * theme.em};
    card_draw(cr, card, theme);
    lettering_draw(cr, label, (Point){card.x + width - padding, baseline_in_row(card, style).y},
                   style);
    return width;
}

// It shrinks until its lines fit the room.
static void draw_title(cairo_t *cr, const char *title, Rect room, Theme theme) {
    double padding = PADDING * theme.em, inside = scalar_max(room.width - 2 * padding, theme.em);
    double spare = (ROW_HEIGHT - LEADING * TITLE_SIZE) * theme.em;
    TextStyle style = {TITLE_SIZE * theme.em, theme.ink};
    Texts lines = lettering_wrap(title, style, inside);
    while ((double)lines.count * LEADING * style.size + spare > 1.001 * room.height &&
           style.size > theme.em / 8) {
        texts_free(&lines);
        style.size *= 0.93;
        lines = lettering_wrap(title, style, inside);
    }
    double width = 0, pitch = LEADING * style.size, height = pitch * (double)lines.count;
    for (size_t i = 0; i < lines.count; i++)
        width = scalar_max(width, lettering_width(lines.items[i], style));
    Rect card = {room.x, room.y, width + 2 * padding,
                 scalar_max(height + spare, ROW_HEIGHT * theme.em)};
    card_draw(cr, card, theme);
    for (size_t i = 0; i < lines.count; i++) {
        Rect row = {card.x + padding, card.y + (card.height - height) / 2 + pitch * (double)i,
                    .height = pitch};
        lettering_draw(cr, lines.items[i], baseline_in_row(row, style), style);
    }
    texts_free(&lines);
}

// A letter stands beyond its arrow's tip, or as near to there as keeps it clear of the others.
static Point place_letter(const Point tips[3], const Point *letters, int axis, double em) {
    Point best = {0};
    double least = INFINITY, gap = 0.55 * em, length = hypot(tips[axis].x, tips[axis].y);
    for (int turn = 0; turn < 72; turn++) {
        Point way = {cos(turn * PI / 36), sin(turn * PI / 36)};
        Point at = {tips[axis].x + gap * way.x, tips[axis].y + gap * way.y};
        double cost = -(way.x * tips[axis].x + way.y * tips[axis].y) / (length + gap);
        for (int other = 0; other < 3; other++) {
            for (int part = 1; other != axis && part <= 4; part++)
                cost += 4 * scalar_max(0, 1 - hypot(at.x - tips[other].x * part / 4,
                                                    at.y - tips[other].y * part / 4) /
                                                  (0.7 * em));
            if (other < axis)
                cost +=
                    8 * scalar_max(0, 1 - hypot(at.x - letters[other].x, at.y - letters[other].y) /
                                              (0.9 * em));
        }
        best = cost < least ? at : best;
        least = scalar_min(cost, least);
    }
    return best;
}

static void draw_axes(cairo_t *cr, const View *view, Rect card, Theme theme) {
    static const size_t colors[] = {1, 2, 0}; // the palette's nearest to red, green and blue
    double em = theme.em, reach = card.width / 2 - 1.05 * em;
    Point middle = {card.x + card.width / 2, card.y + card.height / 2}, tips[3], letters[3] = {0};
    // With one axis upright, the other two reach less far down than it reaches up.
    if (vec3_greatest(view->world_up) > 0.99)
        middle.y += reach / 2 *
                    scalar_max(0, vec3_dot(view->world_up, view->up) -
                                      fabs(vec3_dot(view->world_up, view->forward)) - 0.15);
    card_draw(cr, card, theme);
    for (int axis = 0; axis < 3; axis++)
        tips[axis] = (Point){reach * vec3_at(view->right, axis), -reach * vec3_at(view->up, axis)};
    for (int axis = 0; axis < 3; axis++) {
        Vec3 color = vec3_lerp(palette_color(colors[axis]), theme.ink, 0.15);
        Point tip = {middle.x + tips[axis].x, middle.y + tips[axis].y};
        if (hypot(tips[axis].x, tips[axis].y) < 0.15 * em) {
            pen_dot(cr, tip, 0.16 * em, color, 0, color);
        } else {
            arrow_trace(cr, middle, tip, 0.5 * em, (Glimpse){0, 1});
            pen_color(cr, color);
            cairo.fill(cr);
        }
        letters[axis] = place_letter(tips, letters, axis, em);
        lettering_draw(cr, (const char[]){(char)('x' + axis), 0},
                       (Point){middle.x + letters[axis].x, middle.y + letters[axis].y + 0.2 * em},
                       (TextStyle){0.85 * em, color, ALIGN_CENTRE, .italic = true});
    }
}

static void write_amount(double amount, const char *unit, char label[LABEL_BYTES]) {
    static const struct {
        double size;
        const char *prefix;
    } steps[] = {{1e3, "k"}, {1, ""}, {1e-2, "c"}, {1e-3, "m"}, {1e-6, "µ"}, {1e-9, "n"}};
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && amount < 0.99 * steps[step].size)
        step++;
    char number[TICK_TEXT_BYTES];
    bool takes_prefix = unit && unit[0] == 'm' && (!unit[1] || unit[1] == '/');
    amount /= takes_prefix ? steps[step].size : 1;
    ticks_format(amount, amount, amount, number);
    snprintf(label, LABEL_BYTES, "%s%s%s%s", number, unit ? " " : "",
             takes_prefix ? steps[step].prefix : "", unit ? unit : "");
}

// A bar or an arrow of a round amount, with that beside it. Returns the width that it took.
static double draw_measure(cairo_t *cr, const Captions *captions, Rect room, double pixels_a_unit,
                           bool is_arrow) {
    Theme theme = captions->theme;
    double em = theme.em, padding = PADDING * em;
    double longest = scalar_min((is_arrow ? 5 : 9) * em, 0.45 * room.width);
    double amount = ticks_round_up(longest / 2.5 / pixels_a_unit), length = amount * pixels_a_unit;
    if (!(length < room.width))
        return 0;
    char label[LABEL_BYTES];
    write_amount(amount, is_arrow ? captions->units.velocity : captions->units.length, label);
    TextStyle style = lettering_fit(label, (TextStyle){em, theme.ink},
                                    scalar_max(room.width - length - 3 * padding, em));
    room.width = length + lettering_width(label, style) + 3 * padding;
    card_draw(cr, room, theme);
    Point start = {room.x + padding, room.y + room.height / 2};
    if (is_arrow)
        arrow_trace(cr, start, (Point){start.x + length, start.y}, 0.65 * em, (Glimpse){0, 1});
    else
        pen_rectangle(cr, (Rect){start.x, start.y - 0.14 * em, length, 0.28 * em});
    pen_color(cr, theme.ink);
    cairo.fill(cr);
    lettering_draw(cr, label, (Point){start.x + length + padding, baseline_in_row(room, style).y},
                   style);
    return room.width;
}

static void draw_bottom_row(cairo_t *cr, const Captions *captions, const View *view, Rect room) {
    const Overlay *overlay = &captions->scene->overlay;
    double em = captions->theme.em, gap = CAPTION_GAP * em, bottom = room.y + room.height;
    Rect row = {room.x, bottom - ROW_HEIGHT * em, room.width, ROW_HEIGHT * em};
    if (overlay->axes) {
        draw_axes(cr, view, (Rect){room.x, bottom - AXES_SIDE * em, AXES_SIDE * em, AXES_SIDE * em},
                  captions->theme);
        row.x += AXES_SIDE * em + gap;
        row.width -= AXES_SIDE * em + gap;
    }
    double scale = view_pixels_a_metre(view, captions->scene->render.height, view->distance);
    if (overlay->scale_bar && overlay->arrows)
        row.width = (row.width - gap) / 2;
    if (overlay->scale_bar)
        row.x += draw_measure(cr, captions, row, scale, false) + gap;
    if (overlay->arrows && captions->arrow_time > 0)
        draw_measure(cr, captions, row,
                     scale * captions->arrow_time / captions->units.velocity_scale, true);
}

static void draw_inset(cairo_t *cr, const Captions *captions, Rect card, double time) {
    Theme theme = captions->theme;
    double size = scalar_min(0.85 * theme.em, scalar_min(card.width / 24.5, card.height / 14));
    card_draw(cr, card, theme);
    Margins padding = {0.6 * size, 0.8 * size, 0.5 * size, 0.4 * size};
    chart_draw(cr, &captions->inset, rect_inside(card, padding),
               (ChartStyle){size, theme.ink, run_units_clock(&captions->units, time)});
}

void captions_draw(cairo_t *cr, const Captions *captions, const View *view, double time) {
    const Scene *scene = captions->scene;
    const Overlay *overlay = &scene->overlay;
    Layout layout = layout_of(scene);
    double gap = CAPTION_GAP * layout.em;
    Rect room = rect_inside((Rect){0, 0, scene->render.width, scene->render.height},
                            (Margins){gap, gap, gap, gap});
    double right = room.x + room.width, bottom = room.y + room.height;
    Rect top = {room.x, room.y, room.width, layout.top - gap};
    if (overlay->time)
        top.width -= draw_time(cr, captions, time, top) + gap;
    if (overlay->title)
        draw_title(cr, overlay->title, top, captions->theme);
    if (overlay->inset) {
        draw_inset(cr, captions,
                   (Rect){right - layout.inset_width, bottom - layout.inset_height,
                          layout.inset_width, layout.inset_height},
                   time);
        bottom -= layout.inset_height + gap;
    } else {
        bottom -= layout.bottom;
    }
    if (layout_has_color_key(scene))
        color_key_draw(cr, &captions->key,
                       (Rect){right - layout.key_width, room.y + layout.top, layout.key_width,
                              bottom - room.y - layout.top},
                       captions->theme);
    room.width -= overlay->inset ? layout.inset_width + gap : 0;
    draw_bottom_row(cr, captions, view, room);
}
