#include "draw/overlay/captions.h"

#include "core/model/chart_style.h"
#include "draw/overlay/marks.h"

// In ems.
#define ROW_HEIGHT 2.0
#define PADDING 0.55

static Point baseline_in_row(Rect row, TextStyle style) {
    return (Point){row.x, row.y + (row.height + CAP_HEIGHT * style.size) / 2};
}

void captions_format_time(const Captions *captions, double time, char label[CAPTION_LABEL_BYTES]) {
    char number[TICK_TEXT_BYTES];
    const RunUnits *units = &captions->units;
    const AxisUnit *given = &captions->shown_units.time;
    double size = given->size > 0 ? given->size : 1;
    if (units->counter && given->size == 0)
        snprintf(number, sizeof number, "%.15g", floor(run_units_clock(units, time) + 1e-3));
    else
        ticks_format(run_units_clock(units, time) / size,
                     captions->time_step * units->clock_rate / size,
                     scalar_max(fabs(run_units_clock(units, captions->first)),
                                fabs(run_units_clock(units, captions->last))) /
                         size,
                     number);
    const char *unit = given->size > 0 ? given->name : units->time;
    snprintf(label, CAPTION_LABEL_BYTES, "%s%s%s%s",
             given->size > 0 ? "t = " : run_units_time_prefix(units), number, unit ? " " : "",
             unit ? unit : "");
}

// The card is as wide as the longest timestamp needs, so that it holds still. Returns its width.
static double draw_time(cairo_t *cr, const Captions *captions, double time, Rect area) {
    Theme theme = captions->theme;
    TextStyle style = {theme.em, theme.foreground, ALIGN_RIGHT};
    char label[CAPTION_LABEL_BYTES];
    double width = 0, padding = PADDING * theme.em;
    const double times[] = {captions->first, captions->last, time};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        captions_format_time(captions, times[i], label);
        width = scalar_max(width, text_width(label, style) + 2 * padding);
    }
    Rect card = {area.x + area.width - width, area.y, width, ROW_HEIGHT * theme.em};
    card_draw(cr, card, theme);
    text_draw(cr, label, (Point){card.x + width - padding, baseline_in_row(card, style).y}, style);
    return width;
}

// It shrinks until its lines fit the area.
static void draw_title(cairo_t *cr, const char *title, Rect area, Theme theme) {
    double padding = PADDING * theme.em,
           inner_width = scalar_max(area.width - 2 * padding, theme.em);
    double margin = (ROW_HEIGHT - LEADING * TITLE_SIZE) * theme.em;
    TextStyle style = {TITLE_SIZE * theme.em, theme.foreground};
    TextList lines = text_wrap(title, style, inner_width);
    while ((double)lines.count * LEADING * style.size + margin > 1.001 * area.height &&
           style.size > theme.em / 8) {
        text_list_free(&lines);
        style.size *= 0.93;
        lines = text_wrap(title, style, inner_width);
    }
    double width = 0, pitch = LEADING * style.size, height = pitch * (double)lines.count;
    for (size_t i = 0; i < lines.count; i++)
        width = scalar_max(width, text_width(lines.items[i], style));
    Rect card = {area.x, area.y, width + 2 * padding,
                 scalar_max(height + margin, ROW_HEIGHT * theme.em)};
    card_draw(cr, card, theme);
    // As one paragraph, so that every line takes the title's direction. Its first baseline is an em
    // below the top of its box.
    Rect first_row = {card.x + padding, card.y + (card.height - height) / 2, .height = pitch};
    double top = baseline_in_row(first_row, style).y - style.size;
    text_draw_paragraph(cr, title, (Rect){first_row.x, top, inner_width}, style);
    text_list_free(&lines);
}

// A label goes beyond its arrow's tip, or as near to there as keeps it clear of the others.
static Point place_axis_label(const Point tips[3], const Point *labels, int axis, double em) {
    Point best = {0};
    double min_cost = INFINITY, gap = 0.55 * em, length = hypot(tips[axis].x, tips[axis].y);
    for (int step = 0; step < 72; step++) {
        Point direction = {cos(step * PI / 36), sin(step * PI / 36)};
        Point at = {tips[axis].x + gap * direction.x, tips[axis].y + gap * direction.y};
        double cost = -(direction.x * tips[axis].x + direction.y * tips[axis].y) / (length + gap);
        for (int other = 0; other < 3; other++) {
            for (int part = 1; other != axis && part <= 4; part++)
                cost += 4 * scalar_max(0, 1 - hypot(at.x - tips[other].x * part / 4,
                                                    at.y - tips[other].y * part / 4) /
                                                  (0.7 * em));
            if (other < axis)
                cost +=
                    8 * scalar_max(0, 1 - hypot(at.x - labels[other].x, at.y - labels[other].y) /
                                              (0.9 * em));
        }
        best = cost < min_cost ? at : best;
        min_cost = scalar_min(cost, min_cost);
    }
    return best;
}

static void draw_axis_triad(cairo_t *cr, const View *view, Rect card, Theme theme) {
    static const size_t colors[] = {1, 2, 0}; // the palette's nearest to red, green and blue
    double em = theme.em, arm_length = card.width / 2 - 1.05 * em;
    Point middle = {card.x + card.width / 2, card.y + card.height / 2}, tips[3], labels[3] = {0};
    // With one axis upright, the other two reach less far down than it reaches up.
    if (vec3_max_component(view->world_up) > 0.99)
        middle.y += arm_length / 2 *
                    scalar_max(0, vec3_dot(view->world_up, view->up) -
                                      fabs(vec3_dot(view->world_up, view->forward)) - 0.15);
    card_draw(cr, card, theme);
    for (int axis = 0; axis < 3; axis++)
        tips[axis] =
            (Point){arm_length * vec3_at(view->right, axis), -arm_length * vec3_at(view->up, axis)};
    for (int axis = 0; axis < 3; axis++) {
        Vec3 color = vec3_lerp(pen_series_color(colors[axis]), theme.foreground, 0.15);
        Point tip = {middle.x + tips[axis].x, middle.y + tips[axis].y};
        if (hypot(tips[axis].x, tips[axis].y) < 0.15 * em) {
            pen_dot(cr, tip, 0.16 * em, color, 0, color);
        } else {
            mark_arrow_path(cr, middle, tip, 0.5 * em, (VisibleSpan){0, 1});
            pen_color(cr, color);
            cairo.fill(cr);
        }
        labels[axis] = place_axis_label(tips, labels, axis, em);
        text_draw(cr, (const char[]){(char)('x' + axis), 0},
                  (Point){middle.x + labels[axis].x, middle.y + labels[axis].y + 0.2 * em},
                  (TextStyle){0.85 * em, color, ALIGN_CENTRE, .italic = true});
    }
}

static void format_amount(double amount, const char *unit, bool is_given,
                          char label[CAPTION_LABEL_BYTES]) {
    static const struct {
        double size;
        const char *prefix;
    } steps[] = {{1e3, "k"}, {1, ""}, {1e-2, "c"}, {1e-3, "m"}, {1e-6, "µ"}, {1e-9, "n"}};
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && amount < 0.99 * steps[step].size)
        step++;
    char number[TICK_TEXT_BYTES];
    bool takes_prefix = !is_given && unit && unit[0] == 'm' && (!unit[1] || unit[1] == '/');
    amount /= takes_prefix ? steps[step].size : 1;
    ticks_format(amount, amount, amount, number);
    snprintf(label, CAPTION_LABEL_BYTES, "%s%s%s%s", number, unit ? " " : "",
             takes_prefix ? steps[step].prefix : "", unit ? unit : "");
}

// A scale bar or reference arrow of a round amount, with its label. Returns its width.
static double draw_scale(cairo_t *cr, const Captions *captions, Rect area, double pixels_per_unit,
                         bool is_arrow) {
    Theme theme = captions->theme;
    double em = theme.em, padding = PADDING * em;
    double max_length = scalar_min((is_arrow ? 5 : 9) * em, 0.45 * area.width);
    const AxisUnit *given = is_arrow ? &captions->shown_units.speed : &captions->shown_units.length;
    const char *unit = given->size > 0 ? given->name
                       : is_arrow      ? captions->units.velocity
                                       : captions->units.length;
    pixels_per_unit *= given->size > 0 ? given->size : 1;
    double amount = ticks_round_up(max_length / 2.5 / pixels_per_unit),
           length = amount * pixels_per_unit;
    if (!(length < area.width))
        return 0;
    char label[CAPTION_LABEL_BYTES];
    format_amount(amount, unit, given->size > 0, label);
    TextStyle style = text_fit(label, (TextStyle){em, theme.foreground},
                               scalar_max(area.width - length - 3 * padding, em));
    area.width = length + text_width(label, style) + 3 * padding;
    card_draw(cr, area, theme);
    Point start = {area.x + padding, area.y + area.height / 2};
    if (is_arrow)
        mark_arrow_path(cr, start, (Point){start.x + length, start.y}, 0.65 * em,
                        (VisibleSpan){0, 1});
    else
        pen_rectangle(cr, (Rect){start.x, start.y - 0.14 * em, length, 0.28 * em});
    pen_color(cr, theme.foreground);
    cairo.fill(cr);
    text_draw(cr, label, (Point){start.x + length + padding, baseline_in_row(area, style).y},
              style);
    return area.width;
}

static void draw_bottom_row(cairo_t *cr, const Captions *captions, const View *view, Rect area) {
    const Overlay *overlay = &captions->scene->overlay;
    double em = captions->theme.em, gap = CAPTION_GAP * em, bottom = area.y + area.height;
    Rect row = {area.x, bottom - ROW_HEIGHT * em, area.width, ROW_HEIGHT * em};
    if (overlay->axes) {
        draw_axis_triad(cr, view,
                        (Rect){area.x, bottom - AXES_SIDE * em, AXES_SIDE * em, AXES_SIDE * em},
                        captions->theme);
        row.x += AXES_SIDE * em + gap;
        row.width -= AXES_SIDE * em + gap;
    }
    double scale = view_pixels_per_metre(view, captions->scene->render.height, view->distance);
    if (overlay->scale_bar && overlay->arrows)
        row.width = (row.width - gap) / 2;
    if (overlay->scale_bar)
        row.x += draw_scale(cr, captions, row, scale, false) + gap;
    if (overlay->arrows && captions->arrow_time > 0)
        draw_scale(cr, captions, row, scale * captions->arrow_time / captions->units.velocity_scale,
                   true);
}

static void draw_inset(cairo_t *cr, const Captions *captions, Rect card, double time) {
    Theme theme = captions->theme;
    double width_in_ems = card.height > card.width ? 17 : 24.5;
    double size =
        scalar_min(0.85 * theme.em, scalar_min(card.width / width_in_ems, card.height / 14));
    card_draw(cr, card, theme);
    Margins padding = {0.6 * size, 0.8 * size, 0.5 * size, 0.4 * size};
    chart_draw_at(cr, &captions->inset, rect_inside(card, padding), size, theme.foreground, time);
}

void captions_draw(cairo_t *cr, const Captions *captions, const View *view, double time) {
    const Scene *scene = captions->scene;
    const Overlay *overlay = &scene->overlay;
    OverlayLayout layout = layout_compute(scene);
    double gap = CAPTION_GAP * layout.em;
    Rect area = rect_inside((Rect){0, 0, scene->render.width, scene->render.height},
                            (Margins){gap, gap, gap, gap});
    bool has_panel = overlay_has_chart(overlay) && overlay_chart_style(overlay).panel;
    bool has_inset = overlay_has_chart(overlay) && !has_panel;
    if (has_panel) {
        area.width -= layout.inset_width + gap;
        draw_inset(cr, captions,
                   (Rect){area.x + area.width + gap, area.y, layout.inset_width, area.height},
                   time);
    }
    double right = area.x + area.width, bottom = area.y + area.height;
    Rect top = {area.x, area.y, area.width, layout.top - gap};
    if (overlay->time)
        top.width -= draw_time(cr, captions, time, top) + gap;
    if (overlay->title)
        draw_title(cr, overlay->title, top, captions->theme);
    if (has_inset) {
        draw_inset(cr, captions,
                   (Rect){right - layout.inset_width, bottom - layout.inset_height,
                          layout.inset_width, layout.inset_height},
                   time);
        bottom -= layout.inset_height + gap;
    } else {
        bottom -= has_panel && overlay->axes ? AXES_SIDE * layout.em + gap : layout.bottom;
    }
    if (layout_has_color_key(scene))
        color_key_draw(cr, &captions->key,
                       (Rect){has_panel ? 0 : right - layout.key_width, area.y + layout.top,
                              layout.key_width, bottom - area.y - layout.top},
                       captions->theme);
    area.width -= has_inset ? layout.inset_width + gap : 0;
    draw_bottom_row(cr, captions, view, area);
}
