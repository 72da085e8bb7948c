#include "tools/view/routes.h"

#include "animation/camera_animation.h"
#include "core/base/embedded_file.h"
#include "core/base/path.h"
#include "tools/view/picture_json.h"
#include "tools/view/state/state_camera.h"

// A request for the status waits so many times for so many seconds.
enum { STATUS_WAITS = 40 };
#define STATUS_WAIT 0.25

typedef struct {
    ViewState state;
    HttpReply *reply;
    ViewJob job;
    Camera camera;
    Cut cut;
} StateRequest;

static void reply_with_json(HttpReply *reply, HttpStatus status, cJSON *json) {
    reply->status = status;
    reply->media_type = "application/json";
    json_print_and_delete(json, JSON_COMPACT, &reply->body);
}

static bool make_shot(StateRequest *request, const SessionView *view, Shot *shot, Error *error) {
    ViewState *state = &request->state;
    const RenderSettings *render = &view->look->run.desc.scene.render;
    bool has_size = state->width != STATE_UNSET;
    *shot = (Shot){.frame = view->frame,
                   .width = has_size ? state->width : render->width,
                   .height = has_size ? state->height : render->height,
                   .ready_keyframes = view->ready_keyframes,
                   .has_marked_body = state->body != STATE_UNSET,
                   .marked_body = (uint32_t)state->body,
                   .is_cancelled = &request->job.is_cancelled,
                   .scale = state->scale};
    shot->replaces_cut = view_state_changes_cut(state, render);
    if (shot->replaces_cut && state->cut->axis != CUT_NONE) {
        request->cut = view_state_plane_of(state->cut);
        shot->cut = &request->cut;
    }
    if (!state_changes_camera(state))
        return true;
    cJSON *json = state_camera_json(state, view->base.desc);
    bool ok = state_camera_read(json, &request->camera, &state->arena, error);
    cJSON_Delete(json);
    shot->camera = &request->camera;
    return ok;
}

static PictureStatus draw(void *context, const SessionView *view, Error *error) {
    StateRequest *request = context;
    Shot shot;
    if (!make_shot(request, view, &shot, error))
        return PICTURE_FAILED;
    Picture picture = {0};
    PictureStatus status = pictures_draw(view->look->pictures, &shot,
                                         (PictureQuality)request->state.quality, &picture, error);
    if (status == PICTURE_DONE)
        *request->reply = (HttpReply){HTTP_OK, picture.media_type, picture.file, "Topple-Picture",
                                      picture_json_header(&picture, &shot, view->revision)};
    else
        free(picture.file.items);
    return status;
}

static PictureStatus pick(void *context, const SessionView *view, Error *error) {
    StateRequest *request = context;
    const ViewState *state = &request->state;
    Shot shot;
    if (!make_shot(request, view, &shot, error) ||
        !(!isnan(state->x) || FAIL(error, "request: point: a pick needs one")))
        return PICTURE_FAILED;
    Pick found = {0};
    PictureStatus status = pictures_pick(view->look->pictures, &shot, state->x * shot.width,
                                         state->y * shot.height, &found, error);
    if (status == PICTURE_DONE)
        reply_with_json(request->reply, HTTP_OK, picture_json_pick(&found, &shot));
    return status;
}

static PictureStatus find_extent(void *context, const SessionView *view, Error *error) {
    StateRequest *request = context;
    Shot shot;
    if (!make_shot(request, view, &shot, error))
        return PICTURE_FAILED;
    Aabb3d extent;
    PictureStatus status = pictures_extent(view->look->pictures, &shot, &extent, error);
    if (status == PICTURE_DONE)
        reply_with_json(request->reply, HTTP_OK, picture_json_extent(extent));
    return status;
}

static PictureStatus write_commands(void *context, const SessionView *view, Error *error) {
    StateRequest *request = context;
    RunDesc desc = view->look->run.desc;
    Shot shot;
    if (!make_shot(request, view, &shot, error))
        return PICTURE_FAILED;
    if (shot.camera)
        desc.scene.camera = *shot.camera;
    if (!animation_check(&desc, error))
        return PICTURE_FAILED;
    StateCommands commands = state_flags_commands(&request->state, &view->base, view->frame);
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "render", commands.render);
    json_add_string(json, "movie", commands.movie);
    json_add_string(json, "camera", commands.camera);
    reply_with_json(request->reply, HTTP_OK, json);
    free(commands.render);
    free(commands.movie);
    free(commands.camera);
    return PICTURE_DONE;
}

static void refuse(HttpReply *reply, HttpStatus status, const Error *error) {
    cJSON *json = cJSON_CreateObject();
    json_add_string(json, "error", error->message);
    json_add_string(json, "field", view_state_field_at_fault(error));
    reply_with_json(reply, status, json);
}

static void run_job(ViewJobQueue *queue, const HttpRequest *http, ViewJobWork *work,
                    HttpReply *reply) {
    StateRequest request = {.reply = reply};
    Error error;
    bool ok = view_state_read(&request.state, http->body, &error);
    request.job = (ViewJob){work != draw                             ? JOB_QUERY
                            : request.state.quality == PICTURE_QUICK ? JOB_QUICK
                                                                     : JOB_REFINEMENT,
                            &request.state, http->socket, work, &request};
    PictureStatus status = ok ? view_jobs_run(queue, &request.job, &error) : PICTURE_FAILED;
    if (status == PICTURE_FAILED)
        refuse(reply, request.job.lacks_input ? HTTP_UNAVAILABLE : HTTP_BAD_REQUEST, &error);
    else if (status == PICTURE_CANCELLED)
        reply->status = HTTP_NO_CONTENT;
    view_state_free(&request.state);
}

static void answer_status(Session *session, const HttpRequest *http, HttpReply *reply) {
    const char *text = http->after;
    long serial;
    bool waits = text && text_parse_count(&text, INT64_MAX, &serial);
    for (int i = 0; waits && i < STATUS_WAITS && !socket_is_closed(http->socket); i++)
        waits = !session_wait_for_change(session, serial, STATUS_WAIT);
    reply_with_json(reply, HTTP_OK, session_status(session));
}

static bool answer_with_page_file(const char *name, HttpReply *reply) {
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const EmbeddedFile *file = PAGE_FILES;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    for (size_t i = 0; file->name && i < COUNT_OF(types); i++) {
        if (path_has_extension(name, types[i][0])) {
            *reply = (HttpReply){HTTP_OK, types[i][1]};
            bytes_append(&reply->body, file->content, file->size);
            return true;
        }
    }
    return false;
}

void view_routes_answer(void *context, const HttpRequest *request, HttpReply *reply) {
    static const struct {
        const char *name;
        ViewJobWork *work;
    } routes[] = {
        {"picture", draw}, {"pick", pick}, {"extent", find_extent}, {"commands", write_commands}};
    ViewJobQueue *queue = context;
    const char *name = *request->name ? request->name : "index.html";
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (strcmp(name, routes[i].name) != 0)
            continue;
        if (request->is_post)
            run_job(queue, request, routes[i].work, reply);
        else
            http_refuse(reply, HTTP_WRONG_METHOD, "this takes a POST");
        return;
    }
    if (request->is_post)
        http_refuse(reply, HTTP_WRONG_METHOD, "this takes no POST");
    else if (strcmp(name, "status") == 0)
        answer_status(queue->session, request, reply);
    else if (!answer_with_page_file(name, reply))
        http_refuse(reply, HTTP_NOT_FOUND, "there is no such page");
}
