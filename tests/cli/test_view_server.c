// The viewer's server: whom it answers, what it refuses, how pages share it, and how it ends.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/view_client.h"

#include <netinet/in.h>
#include <signal.h>
#include <unistd.h>

// Its final picture would take minutes.
#define SLOW "--mode path --samples 4096 --size 1920x1080"

static Viewer start_with(const char *flags) {
    save_text(
        "a.json",
        "{'time': {'duration': 0.1}, 'render': {'mode': 'phong', 'width': 32, 'height': 18},"
        " 'bodies': [{'shape': 'plane'}, {'name': '<b>é😀', 'position': [0, 1, 0], 'mass': 3}]}");
    char *arguments = text_format("a.json %s", flags);
    Viewer viewer = viewer_start(arguments);
    free(arguments);
    viewer_await(&viewer, "'state': 'ready'");
    return viewer;
}

static int status_of(Viewer *viewer, const char *method, const char *path, const char *headers) {
    char *request =
        text_format("%s %s HTTP/1.1\r\n%sConnection: close\r\n\r\n", method, path, headers);
    int status = viewer_receive(viewer, viewer_send_raw(viewer, request))->status;
    free(request);
    return status;
}

#define HOST "Host: localhost\r\n"

static void only_the_token_and_a_loopback_host_are_answered(void **unused) {
    Viewer viewer = start_with("--no-open");
    char path[64];
    snprintf(path, sizeof path, "/%s/status", viewer.token);
    const char *good[] = {HOST, "Host: 127.0.0.1:1\r\n", "Host: LOCALHOST:65535\r\n",
                          "Host: [::1]:80\r\n"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_int_equal(status_of(&viewer, "GET", path, good[i]), 200);
    const char *bad[] = {"Host: site.example\r\n",
                         "Host: localhost.example\r\n",
                         "Host: 127.0.0.1.example:80\r\n",
                         "Host: localhost:80@a.example\r\n",
                         "Host: localhost:\r\n",
                         "Host: \r\n",
                         ""};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_in_range(status_of(&viewer, "GET", path, bad[i]), 400, 403);
    assert_int_equal(status_of(&viewer, "OPTIONS", path, HOST "Origin: http://a.example\r\n"), 405);
    assert_null(strstr(viewer.answer.headers, "Access-Control"));
    for (int at = 1; at <= 33; at++) {
        path[at] ^= 1;
        assert_int_equal(status_of(&viewer, "GET", path, HOST), 403);
        path[at] ^= 1;
    }
    const char *tokenless[] = {"/", "/status", "/index.html", "/main.js", "//", "*"};
    for (size_t i = 0; i < COUNT_OF(tokenless); i++) {
        assert_int_equal(status_of(&viewer, "GET", tokenless[i], HOST), 403);
        assert_null(strstr(viewer.answer.headers, viewer.token));
    }
    path[33] = '\0';
    assert_int_equal(status_of(&viewer, "GET", path, HOST), 303);
    shell_ok("grep -q '%08X:%04X 00000000:0000 0A' /proc/net/tcp", htonl(INADDR_LOOPBACK),
             viewer.port);
    Viewer other = start_with("--no-open");
    assert_string_not_equal(viewer.token, other.token);
    viewer_stop(&other, SIGTERM);
    viewer_stop(&viewer, SIGINT);
}

static void only_the_page_is_served(void **unused) {
    Viewer viewer = start_with("--no-open");
    const ViewAnswer *answer = viewer_ask(&viewer, "", NULL);
    assert_contains((const char *)answer->body.items, "<html");
    const char *headers[] = {
        "Content-Type: text/html",      "default-src 'none'; script-src 'self';",
        "frame-ancestors 'none'",       "nosniff",
        "Referrer-Policy: no-referrer", "no-store"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        assert_contains(answer->headers, headers[i]);
    assert_contains(viewer_ask(&viewer, "main.js", NULL)->headers, "text/javascript");
    save_text("own.html", "mine");
    const char *names[] = {"a.json", "own.html", "./own.html", "../own.html", "%2e%2e/own.html"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(viewer_ask(&viewer, names[i], NULL)->status, 404);
    assert_int_equal(viewer_ask(&viewer, "picture", NULL)->status, 405);
    assert_int_equal(viewer_ask(&viewer, "status", "{}")->status, 405);
    viewer_stop(&viewer, SIGINT);
}

static void a_bad_state_is_refused_with_its_field(void **unused) {
    static const char *const cases[][2] = {
        {"{'size': [8192, 8192]}", "size"},
        {"{'size': [0, 100]}", "size"},
        {"{'size': [100.5, 100]}", "size"},
        {"{'frame': -1}", "frame"},
        {"{'camera': {'position': [1, 2, 3], 'look_at': [1, 2, 3]}}", "camera"},
        {"{'camera': {'position': [1e300, 0, 0], 'look_at': [0, 0, 0]}}", "camera"},
        {"{'camera': {'position': [null, 0, 1], 'look_at': [0, 0, 0]}}", "camera"},
        {"{'camera': {'position': [0, 0, 1], 'look_at': [0, 0, 0], 'up': [0, 0, 0]}}", "camera"},
        {"{'camera': {'position': [0, 0, 1], 'look_at': [0, 0, 0], 'fov': 180}}", "camera"},
        {"{'path': [{'position': [0, 0, 1], 'look_at': [0, 0, 0]}]}", "path"},
        {"{'follow': 'nobody'}", "follow"},
        {"{'focus': 'nobody'}", "focus"},
        {"{'mode': 'phong --set script=a.lua'}", "mode"},
        {"{'background': 'sky.hdr'}", "background"},
        {"{'cut': {'axis': 'w'}}", "cut"},
        {"{'select': 'x > 1\\n'}", "select"},
        {"{'select': 'x > 100'}", "select"},
        {"{'select': 'io.open(`a.json`)'}", "select"},
        {"{'color_by': 'dofile(`a.lua`)'}", "color_by"},
        {"{'color_by': '(function() while true do end end)()'}", "color_by"},
        {"{'script': 'a.lua'}"},
        {"{'camera': {'position': [NaN, 0, 1], 'look_at': [0, 0, 0]}}"},
        {"[]"},
        {""},
    };
    Viewer viewer = start_with("--no-open");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const ViewAnswer *answer = viewer_ask(&viewer, "picture", cases[i][0]);
        check(answer->status == 400, "%s gives %d", cases[i][0], answer->status);
        if (cases[i][1])
            assert_string_equal(text_at(answer->json, "field"), cases[i][1]);
    }
    viewer_get(&viewer, "picture", "{'camera': {'position': [0, 5, 0], 'look_at': [0, 0, 0]}}");
    viewer_stop(&viewer, SIGINT);
}

static void a_large_request_is_refused(void **unused) {
    Viewer viewer = start_with("--no-open");
    char path[64], *text = text_format("{'select': 'x > 0%1000s'}", "");
    assert_contains(text_at(viewer_ask(&viewer, "picture", text)->json, "error"), "1000 bytes");
    free(text);
    snprintf(path, sizeof path, "/%s/picture", viewer.token);
    assert_int_equal(status_of(&viewer, "POST", path, HOST "Content-Length: 65537\r\n"), 413);
    text = text_format("POST %s HTTP/1.1\r\n" HOST "Transfer-Encoding: chunked\r\n\r\n"
                       "10002\r\n{}%65536s\r\n0\r\n\r\n",
                       path, "");
    assert_int_equal(viewer_receive(&viewer, viewer_send_raw(&viewer, text))->status, 0);
    free(text);
    text = text_format("status?%040000d", 0);
    assert_int_not_equal(viewer_ask(&viewer, text, NULL)->status, 200);
    free(text);
    viewer_get(&viewer, "picture", "{}");
    viewer_stop(&viewer, SIGINT);
}

static void a_pick_gives_the_body_with_its_name_as_text(void **unused) {
    Viewer viewer = start_with("--no-open");
    const char *state = "{'frame': 6, 'point': [0.5, 0.5], 'body': 1,"
                        " 'camera': {'position': [0, 1, 5], 'look_at': [0, 1, 0]}}";
    for (int i = 0; i < 2; i++) {
        const cJSON *body = json_at(viewer_get(&viewer, i ? "picture" : "pick", state), "body");
        assert_string_equal(text_at(body, "name"), "<b>é😀");
        assert_near(number_at(body, "mass"), 3, 0);
        assert_near(number_at(body, "speed"), 0.981, 0.01);
        assert_near(number_at(body, "position/1"), 1 - 9.81 * 0.1 * 0.1 / 2, 0.001);
        for (const char *at = viewer.answer.headers; *at; at++)
            assert_in_range((unsigned char)*at, 1, 126);
    }
    viewer_stop(&viewer, SIGINT);
}

// Either request may reach the server first, so it goes on until the slow one has an answer.
static void supersede(Viewer *viewer, int slow, const char *state) {
    char byte;
    while (recv(slow, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0)
        assert_in_range(viewer_ask(viewer, "picture", state)->status, 200, 204);
    assert_int_equal(viewer_receive(viewer, slow)->status, 204);
}

static void a_stale_request_holds_up_nothing_and_tabs_keep_their_own(void **unused) {
    Viewer viewer = start_with("--no-open " SLOW);
    int first = viewer_send(&viewer, "picture", "{'tab': 1, 'quality': 'final'}");
    viewer_get(&viewer, "picture", "{'tab': 2, 'size': [32, 18]}");
    int second = viewer_send(&viewer, "picture",
                             "{'tab': 2, 'quality': 'final', 'size': [32, 18], 'mode': 'phong'}");
    supersede(&viewer, first, "{'tab': 1, 'size': [32, 18]}");
    assert_string_equal(text_at(viewer_receive(&viewer, second)->json, "quality"), "final");
    // A page that has gone gives up its turn.
    int closed = viewer_send(&viewer, "picture", "{'tab': 3, 'quality': 'final'}");
    viewer_get(&viewer, "picture", "{'tab': 2, 'size': [32, 18]}");
    close(closed);
    viewer_get(&viewer, "picture",
               "{'tab': 2, 'quality': 'final', 'size': [16, 16], 'mode': 'phong'}");
    viewer_stop(&viewer, SIGINT);
}

static void it_ends_in_the_middle_of_its_work_and_leaves_nothing(void **unused) {
    shell_ok("mkdir tmp");
    save_text("slow.lua", "function update() for i = 1, 1e6 do end end");
    save_text("a.json", "{'time': {'duration': 3000}, 'script': 'slow.lua', 'bodies': [{}]}");
    char *old = getenv("TMPDIR") ? text_format("%s", getenv("TMPDIR")) : NULL;
    for (int i = 0; i < 2; i++) {
        setenv("TMPDIR", "tmp", true);
        Viewer viewer = viewer_start("a.json --no-open " SLOW);
        old ? setenv("TMPDIR", old, true) : unsetenv("TMPDIR");
        viewer_await(&viewer, "'state': 'simulating'");
        int sockets[] = {viewer_send(&viewer, "picture", "{'quality': 'final'}"),
                         viewer_send_raw(&viewer, "GET /")};
        viewer_get(&viewer, "commands", "{}");
        viewer_stop(&viewer, i ? SIGTERM : SIGINT);
        close(sockets[0]);
        close(sockets[1]);
        assert_string_equal(shell_ok("find . -type f | sort"),
                            "./a.json\n./slow.lua\n./view.log\n");
    }
    free(old);
}

#define VIEW "timeout 60 \"$TOPPLE\" view --no-open "

static void a_mistake_that_no_edit_can_mend_ends_it(void **unused) {
    Viewer viewer = start_with("--no-open");
    char *command = text_format(VIEW "a.json --port %d", viewer.port);
    shell_refused(command, "is in use");
    free(command);
    char flags[32];
    snprintf(flags, sizeof flags, "--no-open --port %d", viewer.port);
    viewer_stop(&viewer, SIGINT);
    Viewer again = start_with(flags);
    assert_int_equal(again.port, viewer.port);
    viewer_stop(&again, SIGINT);
    shell_refused("mkdir folder && " VIEW "folder", "folder: ");
    shell_refused(VIEW "b.json", "b.json: cannot open");
    shell_refused(VIEW "a.json --port 65536", "0 to 65535");
    shell_refused(VIEW "a.json --set camera.fob=3", "fov");
    shell_refused(VIEW "a.json --color-by sped", "speed");
    shell_refused(VIEW "a.json --mesh none.obj", "none.obj");
    shell_refused("echo '{\"bodies\": 1}' | " VIEW "-", "standard input:1");
    shell_refused("cp a.json a.png && " VIEW "a.png", "the input must be");
}

static void the_browser_gets_an_address_that_works_once(void **unused) {
    save_text("my browser", "#!/bin/sh\nprintf `%%s\\n` '$@' >opened\n");
    shell_ok("chmod +x 'my browser' && mkfifo opened");
    setenv("BROWSER", "./my browser", true);
    Viewer viewer = start_with("");
    unsetenv("BROWSER");
    char *address = text_format("%s", shell_ok("cat opened"));
    address[strlen(address) - 1] = '\0';
    assert_null(strstr(address, viewer.token));
    const char *path = strrchr(address, '/');
    assert_int_equal(status_of(&viewer, "GET", path, HOST), 303);
    assert_contains(viewer.answer.headers, viewer.token);
    assert_int_equal(status_of(&viewer, "GET", path, HOST), 403);
    free(address);
    viewer_stop(&viewer, SIGINT);
}

static void with_no_display_it_gives_the_tunnel(void **unused) {
    unsetenv("BROWSER");
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    Viewer viewer = start_with("");
    viewer_stop(&viewer, SIGINT);
    shell_ok("grep -q 'ssh -N -L %d:127.0.0.1:%d ' view.log", viewer.port, viewer.port);
    assert_null(strstr(shell_ok("cat view.log"), viewer.token));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(only_the_token_and_a_loopback_host_are_answered),
        SCRATCH_TEST(only_the_page_is_served),
        SCRATCH_TEST(a_bad_state_is_refused_with_its_field),
        SCRATCH_TEST(a_large_request_is_refused),
        SCRATCH_TEST(a_pick_gives_the_body_with_its_name_as_text),
        SCRATCH_TEST(a_stale_request_holds_up_nothing_and_tabs_keep_their_own),
        SCRATCH_TEST(it_ends_in_the_middle_of_its_work_and_leaves_nothing),
        SCRATCH_TEST(a_mistake_that_no_edit_can_mend_ends_it),
        SCRATCH_TEST(the_browser_gets_an_address_that_works_once),
        SCRATCH_TEST(with_no_display_it_gives_the_tunnel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
