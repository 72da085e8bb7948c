#include "draw/overlay/title.h"

#include "core/model/layout.h"
#include "draw/overlay/blend.h"
#include "draw/text.h"

// Fractions of the picture's shorter side: the em at an edge and in the middle, and the margins.
#define EDGE_EM 0.062
#define CENTER_EM 0.1
#define MARGIN 0.075

// The most of the picture's height that the text may take, at an edge and in the middle.
#define EDGE_HEIGHT 0.34
#define CENTER_HEIGHT 0.7

// In the title's ems.
#define SUBTITLE_EM 0.52
#define TITLE_LEADING 1.18
#define SUBTITLE_GAP 0.2
#define MAX_LINE_WIDTH 24

// With this, white text on a white picture has a contrast of 4; WCAG asks 3 of large text.
#define BAND_SHADE 0.5

// Fractions of the picture's shorter side.
#define BAND_FEATHER 0.2
#define PLATE_RADIUS 0.02

typedef struct {
    TextList lines;
    TextStyle style;
    double leading; // pixels, like the rest
} Paragraph;

typedef struct {
    Paragraph paragraphs[2]; // the text and the subtitle
    double gap, width, height;
} TitleBlock;

static size_t count_lines(const char *text, TextStyle style, double width) {
    return (size_t)lround(text_draw_paragraph(NULL, text, (Rect){.width = width}, style) /
                          (LEADING * style.size));
}

// The narrowest width that needs no more lines, so that they are about equally long.
static double balanced_width(const char *text, TextStyle style, double width) {
    enum { BISECTIONS = 6 };
    size_t lines = count_lines(text, style, width);
    double low = width / 2;
    for (int i = 0; lines > 1 && i < BISECTIONS; i++) {
        double middle = (low + width) / 2;
        *(count_lines(text, style, middle) > lines ? &low : &width) = middle;
    }
    return width;
}

static bool is_title(size_t paragraph) { return paragraph == 0; }

// Shrinks the text until it fits the height, and until a lone word is not broken.
static TitleBlock set_block(const Title *title, Vec3 color, double em, double width,
                            double height) {
    enum { MAX_STEPS = 40 };
    const char *texts[] = {title->text, title->subtitle ? title->subtitle : ""};
    TitleBlock block = {0};
    TextStyle style = {em, color, ALIGN_CENTRE, .bold = true, .face = title_typeface(title)};
    if (!strpbrk(title->text, " \n"))
        em = scalar_max(text_fit(title->text, style, 0.99 * width).size, em / 2);
    double measure = width;
    for (int step = 0; step < MAX_STEPS && (!step || block.height > height); step++, em *= 0.92) {
        measure = scalar_min(width, scalar_max(MAX_LINE_WIDTH * em, 0.6 * width));
        block.height = block.gap = title->subtitle ? SUBTITLE_GAP * em : 0;
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            style.bold = is_title(i);
            style.size = is_title(i) ? em : SUBTITLE_EM * em;
            double leading = style.size * (is_title(i) ? TITLE_LEADING : LEADING);
            block.paragraphs[i] = (Paragraph){.style = style, .leading = leading};
            block.height += leading * (double)count_lines(texts[i], style, measure);
        }
    }
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        style = block.paragraphs[i].style;
        block.paragraphs[i].lines =
            text_wrap(texts[i], style, balanced_width(texts[i], style, measure));
        const TextList *lines = &block.paragraphs[i].lines;
        for (size_t k = 0; k < lines->count; k++)
            block.width = scalar_max(block.width, text_width(lines->items[k], style));
    }
    return block;
}

// Each line's capitals are centred in its leading.
static void draw_block(cairo_t *cr, const TitleBlock *block, Point top) {
    for (size_t i = 0; i < COUNT_OF(block->paragraphs); i++, top.y += block->gap) {
        const Paragraph *paragraph = &block->paragraphs[i];
        double baseline = (paragraph->leading + CAP_HEIGHT * paragraph->style.size) / 2;
        for (size_t k = 0; k < paragraph->lines.count; k++, top.y += paragraph->leading)
            text_draw(cr, paragraph->lines.items[k], (Point){top.x, round(top.y + baseline)},
                      paragraph->style);
    }
}

static bool is_light(Vec3 color) { return vec3_dot(color, (Vec3){0.299, 0.587, 0.114}) > 0.55; }

static Vec3 text_color(const Title *title, Background background) {
    bool is_on_light =
        vec3_is_given(title->card) ? is_light(title->card) : background != BACKGROUND_SKY;
    return vec3_or(title->color, is_on_light ? FOREGROUND_COLOR : vec3_splat(1));
}

// The rectangle is grown by `radius`, with round corners, and then fades out over `feather`.
typedef struct {
    Rect rect;
    double radius, feather;
} Backing;

static double backing_cover(const Backing *backing, double dx, double dy) {
    double u =
        scalar_clamp(1 - (sqrt(dx * dx + dy * dy) - backing->radius) / backing->feather, 0, 1);
    return u * u * (3 - 2 * u);
}

static double outside(double x, double low, double length) {
    return scalar_max(scalar_max(low - x, x - low - length), 0);
}

static void draw_backing(Image *image, Backing backing, FloatRgba color, double shade) {
    Rect rect = backing.rect;
    for (int y = 0; y < image->height; y++) {
        double dy = outside(y, rect.y, rect.height), most = backing_cover(&backing, 0, dy);
        if (rect.width >= image->width) {
            blend_rows(image, (RowSpan){y, y + 1}, color, shade * most);
            continue;
        }
        for (int x = 0; most > 0 && x < image->width; x++) {
            size_t pixel = (size_t)y * (size_t)image->width + (size_t)x;
            double share = shade * backing_cover(&backing, outside(x, rect.x, rect.width), dy);
            if (share > 0)
                pixel_store(image, pixel,
                            pixel_lerp(pixel_load(image, pixel), color, (float)share));
        }
    }
}

// A soft band runs to the picture's edges. It would dim any captions, so with those the text is on
// a plate, as they are. On a plain background, what is behind the text fades away.
static void shade_behind(Image *image, TitlePage page, Rect text, TitlePlace place, Vec3 color,
                         double shade) {
    Background background = page.scene->render.background;
    double side = scalar_min(image->width, image->height), top = place == PLACE_TOP ? 0 : text.y,
           bottom = place == PLACE_BOTTOM ? image->height : text.y + text.height;
    bool has_captions = page.left + page.right > 0 || (place == PLACE_TOP && page.top > 0) ||
                        (place == PLACE_BOTTOM && page.bottom > 0);
    double radius = PLATE_RADIUS * side;
    Backing band = {{0, top, image->width, bottom - top}, 0, BAND_FEATHER * side},
            plate = {{text.x - radius, text.y, text.width + 2 * radius, text.height}, radius, 1.5};
    if (background != BACKGROUND_SKY && !is_light(color))
        draw_backing(image, (Backing){text, 0, 3 * radius}, blend_blank(background), shade);
    else
        draw_backing(image, has_captions ? plate : band, blend_opaque(vec3_splat(!is_light(color))),
                     shade);
}

TitlePage title_page(const Scene *scene) {
    OverlayLayout captions = layout_compute(scene);
    return (TitlePage){scene, captions.left, captions.right, captions.top, captions.bottom};
}

static Rect safe_area(const Image *image, TitlePage page) {
    double scale = (double)image->height / page.scene->render.height,
           side = scalar_min(image->width, image->height), margin = MARGIN * side,
           gap = 1.5 * PLATE_RADIUS * side, left = scalar_max(margin, scale * page.left + 2 * gap),
           right = scalar_max(margin, scale * page.right + 2 * gap),
           top = scalar_max(margin, scale * page.top + gap),
           bottom = scalar_max(margin, scale * page.bottom + gap);
    if (scalar_max(left, right) < 0.25 * image->width)
        left = right = scalar_max(left, right);
    // Large captions may leave no room, and are then overlapped.
    double width = scalar_max(image->width - left - right, 0.3 * image->width),
           height = scalar_max(image->height - top - bottom, 0.2 * image->height);
    return (Rect){scalar_min(left, image->width - width), scalar_min(top, image->height - height),
                  width, height};
}

bool title_draw(Layer *layer, Image *image, TitlePage page, const Title *title, double opacity,
                Error *error) {
    bool has_card = vec3_is_given(title->card);
    TitlePlace place = title->place != PLACE_UNSET ? title->place
                       : has_card                  ? PLACE_CENTER
                                                   : PLACE_BOTTOM;
    bool is_central = place == PLACE_CENTER;
    Rect area = safe_area(image, has_card ? (TitlePage){page.scene} : page);
    Vec3 color = text_color(title, page.scene->render.background);
    double em = scalar_min(image->width, image->height) * (is_central ? CENTER_EM : EDGE_EM),
           most = (is_central ? CENTER_HEIGHT : EDGE_HEIGHT) * scalar_max(title->size, 1);
    TitleBlock block = set_block(title, color, title->size * em, area.width,
                                 scalar_min(most * image->height, area.height));
    // The optical centre is a little above the middle.
    double top =
        area.y + (area.height - block.height) * (is_central ? 0.48 : place == PLACE_BOTTOM);
    double middle = area.x + area.width / 2;
    if (has_card)
        blend_rows(image, (RowSpan){0, image->height}, blend_opaque(title->card),
                   opacity * number_or(title->shade, 1));
    else
        shade_behind(
            image, page,
            (Rect){middle - block.width / 2, top + 0.2 * em, block.width, block.height - 0.4 * em},
            place, color, opacity * number_or(title->shade, is_light(color) ? BAND_SHADE : 0.8));
    layer_open(layer, image);
    double spare = block.paragraphs->style.size; // for accents and descenders
    pen_rectangle(layer->cr,
                  (Rect){0, floor(top - spare), image->width, ceil(block.height + 2 * spare)});
    cairo.clip(layer->cr);
    cairo.push_group(layer->cr);
    draw_block(layer->cr, &block, (Point){middle, top});
    cairo.pop_group_to_source(layer->cr);
    cairo.paint_with_alpha(layer->cr, opacity);
    for (size_t i = 0; i < COUNT_OF(block.paragraphs); i++)
        text_list_free(&block.paragraphs[i].lines);
    return layer_composite(layer, error);
}
