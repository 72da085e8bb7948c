// Queues the calls on two workspaces, one for quick pictures and picks and one for refinements.
// A step that cannot be cut short, such as building a BVH, therefore delays no quick picture.
#include "tools/view/pictures/pictures.h"

#include "core/base/clock.h"
#include "core/base/pool_cancel.h"
#include "io/image/jpeg_file.h"
#include "io/image/png_file.h"
#include "render/scene/occluders.h"
#include "tools/movie/shot_effects.h"
#include "tools/view/pictures/pick.h"
#include "tools/view/pictures/quick_budget.h"
#include "tools/view/pictures/shown_bodies.h"

#include <pthread.h>

enum { QUICK_JPEG_QUALITY = 85, DRAFT_JPEG_QUALITY = 93 };

// A draft takes this share of the final picture's samples, up to a limit.
enum { DRAFT_SAMPLE_DIVISOR = 4, MAX_DRAFT_SAMPLES = 4 };

// For one call at a time.
typedef struct {
    pthread_mutex_t lock;
    const atomic_ulong *cancellations; // the call is cancelled once this passes `ticket`
    unsigned long ticket;
    const atomic_bool *is_stopped, *is_unwanted; // the second is the call's own, or NULL
    ShotPlan plan;
    Preview preview;
    StateCache marked;
    ShotCompositor compositor;
} Workspace;

struct Pictures {
    Workspace quick, refined; // `refined` is locked first
    // A quick picture that has begun is finished, or a drag could show none. Only a call that needs
    // other scans of the run cuts it short.
    atomic_ulong requests, interruptions;
    _Atomic uint64_t scan_key;
    atomic_bool is_stopped;
    QuickBudget budget;
    // For the final picture, under the lock of `refined`.
    FrameRenderer renderer;
    Image image;
    unsigned long renderer_serial;
};

static bool is_cancelled(const void *subject) {
    const Workspace *workspace = subject;
    return *workspace->cancellations != workspace->ticket || *workspace->is_stopped ||
           (workspace->is_unwanted && *workspace->is_unwanted);
}

static void workspace_init(Workspace *workspace, const Run *run, Cpu cpu, bool is_exact) {
    pthread_mutex_init(&workspace->lock, NULL);
    cpu.pool = pool_create(pool_threads(cpu.pool));
    pool_set_cancellation(cpu.pool, is_cancelled, workspace);
    shot_plan_init(&workspace->plan, run, cpu, is_exact);
}

static void workspace_free(Workspace *workspace) {
    shot_compositor_free(&workspace->compositor);
    preview_free(&workspace->preview);
    shot_plan_free(&workspace->plan);
    pool_destroy(workspace->plan.cpu.pool);
    pthread_mutex_destroy(&workspace->lock);
}

Pictures *pictures_open(const Run *run, Cpu cpu) {
    Pictures *pictures = memory_new(1, sizeof *pictures);
    pictures->quick.cancellations = &pictures->interruptions;
    pictures->refined.cancellations = &pictures->requests;
    pictures->quick.is_stopped = pictures->refined.is_stopped = &pictures->is_stopped;
    workspace_init(&pictures->quick, run, cpu, false);
    workspace_init(&pictures->refined, run, cpu, true);
    return pictures;
}

void pictures_stop(Pictures *pictures) { pictures->is_stopped = true; }

static void drop_final_renderer(Pictures *pictures) {
    frame_renderer_free(&pictures->renderer);
    free(pictures->image.pixels.items);
    pictures->renderer = (FrameRenderer){0};
    pictures->image = (Image){0};
}

void pictures_close(Pictures *pictures) {
    if (!pictures)
        return;
    drop_final_renderer(pictures);
    workspace_free(&pictures->quick);
    workspace_free(&pictures->refined);
    free(pictures);
}

static Workspace *begin_quick(Pictures *pictures, const Shot *shot) {
    uint64_t key = shot_plan_scan_key(shot);
    unsigned long ticket = atomic_exchange(&pictures->scan_key, key) != key
                               ? ++pictures->interruptions
                               : pictures->interruptions;
    pthread_mutex_lock(&pictures->quick.lock);
    pictures->quick.ticket = ticket;
    return &pictures->quick;
}

static bool plan_shot(Workspace *workspace, const Shot *shot, Error *error) {
    workspace->is_unwanted = shot->is_cancelled;
    return pool_check_cancelled(workspace->plan.cpu.pool, error) &&
           shot_plan_update(&workspace->plan, shot, error);
}

static PictureStatus end_call(Workspace *workspace, bool ok) {
    PictureStatus status = ok                        ? PICTURE_DONE
                           : is_cancelled(workspace) ? PICTURE_CANCELLED
                                                     : PICTURE_FAILED;
    pthread_mutex_unlock(&workspace->lock);
    return status;
}

// Adds the titles and fades, and a dissolve unless `outgoing` is NULL. A JPEG quality of 0 asks for
// a PNG.
static bool encode(Workspace *workspace, const Image *image, const Image *outgoing,
                   int jpeg_quality, Picture *picture, Error *error) {
    const ShotPlan *plan = &workspace->plan;
    const Scene *scene = &plan->run.desc.scene;
    if (outgoing || hash_is_set(shot_effects_state(scene, plan->at))) {
        if (!shot_effects_compose(&workspace->compositor, title_page(scene), plan->at, image,
                                  outgoing, error))
            return false;
        image = &workspace->compositor.image;
    }
    bool is_jpeg = jpeg_quality && image->channels == 3 && !image->is_16bit;
    picture->media_type = is_jpeg ? "image/jpeg" : "image/png";
    picture->width = image->width;
    picture->height = image->height;
    return is_jpeg ? jpeg_encode(image, jpeg_quality, &picture->file, error)
                   : png_encode(image, plan->cpu.pool, &picture->file, error);
}

static bool describe(Workspace *workspace, const FrameRenderer *renderer, const Shot *shot,
                     Picture *picture, Error *error) {
    const ShotPlan *plan = &workspace->plan;
    picture->is_provisional = shot_plan_is_provisional(plan);
    picture->frame = plan->at.shot->first + plan->at.frame;
    picture->frames = plan->edit.frames;
    picture->time = animation_time(plan->context.animation, (double)plan->drawn_frame);
    picture->view = animation_view(plan->context.animation, (double)plan->drawn_frame);
    picture->pose = animation_still_pose(plan->context.animation, &picture->view);
    picture->marked = (ShownBody){0};
    return !shot->has_marked_body ||
           shown_body_describe(plan, renderer, &picture->view, shot->marked_body,
                               &workspace->marked, &picture->marked, error);
}

// Phong shading takes no light from glowing bodies, and lets the sky's through walls.
static bool needs_paths(const Workspace *workspace) {
    const ShotPlan *plan = &workspace->plan;
    const View *view = &plan->context.animation->reference_view;
    const Scene *scene = &plan->run.desc.scene;
    if (plan->context.render_scene.materials.any_lamp)
        return true;
    Occluders occluders = {.scene = scene, .target = view->position, .range = INFINITY};
    if (workspace->preview.plan_serial == plan->serial)
        occluders_add_obstacles(&occluders, &plan->run.desc.model,
                                &workspace->preview.renderer.builder.interpolator.frame,
                                view->distance / 2);
    return occluders_is_indoors(&occluders, view->world_up);
}

static double screen_scale(const Shot *shot) { return shot->scale > 0 ? shot->scale : 1; }

static RenderSettings settings_on_screen(const ShotPlan *plan, const Shot *shot) {
    RenderSettings render = plan->run.desc.scene.render;
    render.width = (int)ceil(render.width * screen_scale(shot));
    render.height = (int)ceil(render.height * screen_scale(shot));
    return render;
}

static bool prepare_quick(Pictures *pictures, const Shot *shot, bool with_paths, Error *error) {
    const ShotPlan *plan = &pictures->quick.plan;
    RenderSettings render = settings_on_screen(plan, shot);
    PreviewSettings settings = quick_budget_choose(&pictures->budget, &render, with_paths);
    settings.screen_scale = screen_scale(shot);
    settings.scale *= settings.screen_scale;
    return preview_prepare(&pictures->quick.preview, plan, plan->drawn_frame, settings, error);
}

static bool draw_quick(Pictures *pictures, const Shot *shot, Picture *picture, Error *error) {
    Workspace *workspace = &pictures->quick;
    const ShotPlan *plan = &workspace->plan;
    // Only a frame that has been read shows whether its walls make a room.
    bool had_paths = needs_paths(workspace);
    if (!prepare_quick(pictures, shot, had_paths, error) ||
        (!had_paths && needs_paths(workspace) && !prepare_quick(pictures, shot, true, error)))
        return false;
    double start = clock_seconds(); // fewer pixels would not shorten what went before
    const Image *image;
    if (!preview_draw(&workspace->preview, &image, error) ||
        !encode(workspace, image, NULL, QUICK_JPEG_QUALITY, picture, error))
        return false;
    RenderSettings render = settings_on_screen(plan, shot);
    quick_budget_record(&pictures->budget, &render, clock_seconds() - start);
    return describe(workspace, &workspace->preview.renderer, shot, picture, error);
}

// A huge frame's time goes to its BVHs and its edges, which a few more samples hardly add to.
static bool draft_saves_time(const ShotPlan *plan, const Shot *shot) {
    const RenderSettings *render = &plan->run.desc.scene.render;
    return render->mode == MODE_PATH && render->pass == PASS_COLOR &&
           !(plan->context.low_memory && render->samples <= MAX_DRAFT_SAMPLES &&
             screen_scale(shot) == 1 &&
             frame_renderer_is_anchor(&plan->context, plan->drawn_frame));
}

static bool draw_draft(Workspace *workspace, const Shot *shot, Picture *picture, Error *error) {
    const ShotPlan *plan = &workspace->plan;
    int samples = plan->run.desc.scene.render.samples / DRAFT_SAMPLE_DIVISOR;
    PreviewSettings settings = {MODE_PATH, (int)scalar_clamp(samples, 1, MAX_DRAFT_SAMPLES),
                                screen_scale(shot)};
    const Image *image;
    bool ok = preview_prepare(&workspace->preview, plan, plan->drawn_frame, settings, error) &&
              preview_draw(&workspace->preview, &image, error) &&
              encode(workspace, image, NULL, DRAFT_JPEG_QUALITY, picture, error) &&
              describe(workspace, &workspace->preview.renderer, shot, picture, error);
    preview_free(&workspace->preview);
    return ok;
}

// The renderer keeps its anchors, so a step to the next frame costs little.
static bool render_final(Pictures *pictures, Error *error) {
    const ShotPlan *plan = &pictures->refined.plan;
    if (pictures->renderer_serial != plan->serial)
        drop_final_renderer(pictures);
    pictures->renderer_serial = plan->serial;
    return frame_renderer_render(&pictures->renderer, &plan->context, (double)plan->drawn_frame,
                                 &pictures->image, error);
}

// Only the final picture of a dissolve has its outgoing shot.
static bool draw_final(Pictures *pictures, const Shot *shot, Picture *picture, Error *error) {
    ShotPlan *plan = &pictures->refined.plan;
    ShotFrame at = plan->at, under = shot_effects_outgoing(&plan->run.desc.scene, at);
    Image outgoing = {0};
    bool ok = !under.shot || (shot_plan_move(plan, under, error) && render_final(pictures, error));
    if (ok && under.shot)
        image_copy(&outgoing, &pictures->image);
    ok = ok && shot_plan_move(plan, at, error) && render_final(pictures, error) &&
         encode(&pictures->refined, &pictures->image, under.shot ? &outgoing : NULL, 0, picture,
                error) &&
         describe(&pictures->refined, &pictures->renderer, shot, picture, error);
    free(outgoing.pixels.items);
    if (!ok || plan->context.low_memory)
        drop_final_renderer(pictures);
    return ok;
}

static PictureStatus refine(Pictures *pictures, unsigned long request, const Shot *shot,
                            Picture *picture, Error *error) {
    Workspace *workspace = &pictures->refined;
    pthread_mutex_lock(&workspace->lock);
    workspace->ticket = request;
    if (!plan_shot(workspace, shot, error))
        return end_call(workspace, false);
    pthread_mutex_lock(&pictures->quick.lock);
    shot_plan_replace_estimates(&pictures->quick.plan, &workspace->plan);
    pthread_mutex_unlock(&pictures->quick.lock);
    if (!draft_saves_time(&workspace->plan, shot))
        picture->quality = PICTURE_FINAL;
    return end_call(workspace, picture->quality == PICTURE_FINAL
                                   ? draw_final(pictures, shot, picture, error)
                                   : draw_draft(workspace, shot, picture, error));
}

PictureStatus pictures_draw(Pictures *pictures, const Shot *shot, PictureQuality quality,
                            Picture *picture, Error *error) {
    unsigned long request = ++pictures->requests;
    picture->quality = quality;
    if (quality != PICTURE_QUICK)
        return refine(pictures, request, shot, picture, error);
    Workspace *workspace = begin_quick(pictures, shot);
    if (request != pictures->requests) {
        pthread_mutex_unlock(&workspace->lock);
        return PICTURE_CANCELLED;
    }
    return end_call(workspace, plan_shot(workspace, shot, error) &&
                                   draw_quick(pictures, shot, picture, error));
}

static bool pick_in_frame(Workspace *workspace, double x, double y, Pick *pick, Error *error) {
    const ShotPlan *plan = &workspace->plan;
    Preview *preview = &workspace->preview;
    PreviewSettings settings = {preview->mode, 1, 1};
    if (!preview_prepare(preview, plan, plan->drawn_frame, settings, error))
        return false;
    View view = preview->renderer.builder.view;
    PickHit hit = pick_trace(preview, &view, x, y);
    pick->point = hit.point;
    pick->depth = hit.depth;
    return pool_check_cancelled(plan->cpu.pool, error) &&
           shown_body_describe(plan, &preview->renderer, &view, hit.id, &workspace->marked,
                               &pick->body, error);
}

PictureStatus pictures_pick(Pictures *pictures, const Shot *shot, double x, double y, Pick *pick,
                            Error *error) {
    Workspace *workspace = begin_quick(pictures, shot);
    return end_call(workspace, plan_shot(workspace, shot, error) &&
                                   pick_in_frame(workspace, x, y, pick, error));
}

PictureStatus pictures_extent(Pictures *pictures, const Shot *shot, Aabb3d *extent, Error *error) {
    Workspace *workspace = begin_quick(pictures, shot);
    return end_call(workspace, plan_shot(workspace, shot, error) &&
                                   shown_bodies_extent(&workspace->plan,
                                                       workspace->plan.drawn_frame, extent, error));
}
