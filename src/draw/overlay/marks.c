#include "draw/overlay/marks.h"

// In ems.
#define WIREFRAME_WIDTH 0.065
#define DIVISION_WIDTH 0.035
#define TRAIL_WIDTH 0.13
#define HEAD_LENGTH 0.65
#define DOT_RADIUS 0.19
#define HALO_WIDTH 0.035

// In pixels.
#define MIN_LINE_WIDTH 0.8
#define MIN_ARROW_LENGTH 2

#define CONTACT_COLOR ((Vec3){0.9, 0.05, 0.2})

// From 0.4 for a tiny body to 1 for a body that is an em across.
static double size_factor(const MarkContext *marks, Vec3 point, double radius) {
    const DepthBuffer *depth_buffer = marks->depth_buffer;
    double depth = scalar_max(depth_buffer_project(depth_buffer, point).depth, radius);
    double pixels =
        radius * view_pixels_per_metre(&depth_buffer->view, depth_buffer->height, depth);
    return scalar_clamp(2 * pixels / marks->theme.em, 0.4, 1);
}

// A line that continues from where the last one ended is joined to it.
static void add_visible_line(MarkContext *marks, Vec3 from, Vec3 to, bool planes_occlude,
                             Point *last_point) {
    VisibleLine *visible_line = &marks->visible_line;
    depth_buffer_clip_line(marks->depth_buffer, from, to, planes_occlude, visible_line);
    for (size_t i = 0; i < visible_line->parts.count; i++) {
        Point start = visible_line_point(visible_line, visible_line->parts.items[i].start);
        if (!(fabs(start.x - last_point->x) + fabs(start.y - last_point->y) < 0.01))
            cairo.move_to(marks->cr, start.x, start.y);
        *last_point = visible_line_point(visible_line, visible_line->parts.items[i].end);
        cairo.line_to(marks->cr, last_point->x, last_point->y);
    }
}

static void stroke(const MarkContext *marks, Vec3 color, double ems) {
    pen_set(marks->cr, color, scalar_max(ems * marks->theme.em, MIN_LINE_WIDTH), DASH_NONE);
    cairo.set_line_cap(marks->cr, CAIRO_LINE_CAP_ROUND);
    cairo.stroke(marks->cr);
}

static void mark_divisions(MarkContext *marks, const Cell *cell, Vec3 divisions) {
    Point last_point = {NAN, NAN};
    for (int edge = 0; edge < 3; edge++) {
        int first = (edge + 1) % 3, second = (edge + 2) % 3;
        int rows = (int)vec3_at(divisions, first), columns = (int)vec3_at(divisions, second);
        for (int row = 0; row <= rows; row++) {
            for (int column = 0; column <= columns; column++) {
                Vec3 start = vec3_add_scaled(cell->origin, cell->edges[first], (double)row / rows);
                start = vec3_add_scaled(start, cell->edges[second], (double)column / columns);
                if (row % rows || column % columns)
                    add_visible_line(marks, start, vec3_add(start, cell->edges[edge]), true,
                                     &last_point);
            }
        }
    }
    stroke(marks, vec3_lerp(marks->theme.foreground, marks->theme.background, 0.45),
           DIVISION_WIDTH);
}

void mark_cell(MarkContext *marks, const Cell *cell, Vec3 divisions) {
    if (vec3_max_component(divisions) > 1)
        mark_divisions(marks, cell, divisions);
    Point last_point = {NAN, NAN};
    for (int corner = 0; corner < 8; corner++) {
        Vec3 start = cell_point(cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2});
        for (int edge = 0; edge < 3; edge++)
            if (!(corner >> edge & 1))
                add_visible_line(marks, start, vec3_add(start, cell->edges[edge]), true,
                                 &last_point);
    }
    const Theme *theme = &marks->theme;
    if (theme->has_cards) {
        pen_set(marks->cr, theme->background, (WIREFRAME_WIDTH + 2 * HALO_WIDTH) * theme->em,
                DASH_NONE);
        cairo.set_source_rgba(marks->cr, theme->background.x, theme->background.y,
                              theme->background.z, 0.5);
        cairo.stroke_preserve(marks->cr);
    }
    stroke(marks, vec3_lerp(theme->foreground, theme->background, 0.15), WIREFRAME_WIDTH);
}

void mark_arrow_path(cairo_t *cr, Point from, Point to, double head, VisibleSpan part) {
    double length = hypot(to.x - from.x, to.y - from.y);
    Point along = {(to.x - from.x) / length, (to.y - from.y) / length};
    double shaft = scalar_max(0.085 * head, MIN_LINE_WIDTH / 2), flare = 0.36;
    double neck = length - scalar_min(head, 0.7 * length);
    double start = part.start * length, end = part.end * length;
    // Distances along the arrow, and half its width at each.
    Point side[4];
    int count = 0;
    if (start < neck) {
        side[count++] = (Point){start, shaft};
        side[count++] = (Point){scalar_min(end, neck), shaft};
    }
    if (end > neck) {
        side[count++] =
            (Point){scalar_max(start, neck), flare * (length - scalar_max(start, neck))};
        side[count++] = (Point){end, flare * (length - end)};
    }
    cairo.new_sub_path(cr);
    for (int i = 0; i < 2 * count; i++) {
        Point at =
            i < count ? side[i] : (Point){side[2 * count - 1 - i].x, -side[2 * count - 1 - i].y};
        cairo.line_to(cr, from.x + at.x * along.x - at.y * along.y,
                      from.y + at.x * along.y + at.y * along.x);
    }
    cairo.close_path(cr);
}

void mark_arrow(MarkContext *marks, Vec3 from, Vec3 to, double radius) {
    VisibleLine *visible_line = &marks->visible_line;
    depth_buffer_clip_line(marks->depth_buffer, from, to, false, visible_line);
    if (!visible_line->parts.count ||
        hypot(visible_line->to.x - visible_line->from.x,
              visible_line->to.y - visible_line->from.y) < MIN_ARROW_LENGTH)
        return;
    const Theme *theme = &marks->theme;
    double em = theme->em * size_factor(marks, from, radius);
    for (size_t i = 0; i < visible_line->parts.count; i++)
        mark_arrow_path(marks->cr, visible_line->from, visible_line->to, HEAD_LENGTH * em,
                        visible_line->parts.items[i]);
    if (theme->has_cards) {
        pen_set(marks->cr, theme->background, 2 * HALO_WIDTH * em, DASH_NONE);
        cairo.stroke_preserve(marks->cr);
    }
    pen_color(marks->cr, theme->foreground);
    cairo.fill(marks->cr);
}

void mark_trail(MarkContext *marks, const Vec3 *points, size_t count, Vec3 color, double radius,
                double width) {
    Point last_point = {NAN, NAN};
    double factor = 0;
    for (size_t i = 1; i < count; i++) {
        Vec3 ends[] = {points[i - 1], points[i]};
        double before = clip_plane_distance(marks->depth_buffer->cut, ends[0]);
        double after = clip_plane_distance(marks->depth_buffer->cut, ends[1]);
        if (isnan(ends[0].x + ends[1].x) || (before > 0 && after > 0))
            continue;
        if (before > 0 || after > 0)
            ends[after > 0] = vec3_lerp(ends[0], ends[1], before / (before - after));
        add_visible_line(marks, ends[0], ends[1], true, &last_point);
        factor = size_factor(marks, ends[1], radius);
    }
    if (!isnan(last_point.x))
        stroke(marks, vec3_lerp(color, marks->theme.foreground, 0.2), TRAIL_WIDTH * factor * width);
}

void mark_contact(MarkContext *marks, Vec3 point, uint32_t a, uint32_t b, double radius) {
    const DepthBuffer *depth_buffer = marks->depth_buffer;
    ScreenPoint projected = depth_buffer_project(depth_buffer, point);
    double em = marks->theme.em * size_factor(marks, point, radius);
    if (!(projected.depth > 0 &&
          fabs(projected.at.x - depth_buffer->width / 2.0) < depth_buffer->width &&
          fabs(projected.at.y - depth_buffer->height / 2.0) < depth_buffer->height) ||
        clip_plane_distance(depth_buffer->cut, point) > 0)
        return;
    // Depth bias: the dot acts as a small sphere, so it shows from a crevice no deeper than its
    // radius.
    projected.depth -=
        DOT_RADIUS * em /
        view_pixels_per_metre(&depth_buffer->view, depth_buffer->height, projected.depth);
    const DepthSample *occluder = depth_buffer_occluder(depth_buffer, projected, false);
    if (!occluder) {
        pen_dot(marks->cr, projected.at, DOT_RADIUS * em, CONTACT_COLOR, HALO_WIDTH * em,
                marks->theme.has_cards ? BACKGROUND_COLOR : FOREGROUND_COLOR);
    } else if (occluder->id == a || occluder->id == b) {
        cairo.arc(marks->cr, projected.at.x, projected.at.y, 0.8 * DOT_RADIUS * em, 0, 2 * PI);
        stroke(marks, CONTACT_COLOR, 0.4 * DOT_RADIUS * em / marks->theme.em);
    }
}
