/* Messages and the progress bar, which share stderr. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"

enum { BAR_CELLS = 24 };
#define SECONDS_BETWEEN_DRAWINGS 0.1
#define SECONDS_BETWEEN_LINES 2.0 /* where they cannot replace each other */

FILE *asz_cli_messages;
static char last_message[4096];

static struct {
    bool started, visible;
    double start_time, drawn_time, next_line_time;
    int64_t start_bytes;
} bar;

void asz_cli_erase_progress(void) {
    if (bar.visible)
        (void)fputs("\r\033[K", stderr);
    bar.visible = false;
}

void asz_cli_say(const char *format, ...) {
    char line[sizeof last_message] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    /* Names and header values must not break the line or steer the terminal. */
    for (char *at = line; *at != '\0'; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    asz_cli_erase_progress();
    (void)fprintf(asz_cli_messages, "anysize: %s\n", line);
    memcpy(last_message, line, sizeof line);
}

const char *asz_cli_last_message(void) {
    return last_message;
}

int asz_cli_report(asz_status status) {
    if (status == ASZ_INTERRUPTED && asz_cli_ranks() != NULL && !asz_cli_was_signalled())
        return asz_cli_await_cause();
    return status == ASZ_OK ? ASZ_EXIT_OK : ASZ_CLI_FAIL("%s", asz_error_message());
}

int asz_cli_check_output(const char *const *inputs, int count, const char *output) {
    struct stat from, to;
    for (int i = 0; i < count && stat(output, &to) == 0; i++)
        if (stat(strcmp(inputs[i], "-") == 0 ? "/dev/stdin" : inputs[i], &from) == 0 &&
            from.st_dev == to.st_dev && from.st_ino == to.st_ino)
            return ASZ_CLI_FAIL("%s is the input, which is never overwritten", output);
    return asz_cli_report(asz_file_check_writable(output));
}

void asz_cli_print_file(const char *path) {
    asz_cli_erase_progress();
    printf("%s\n", path);
    (void)fflush(stdout);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void asz_cli_draw_progress(const char *format, ...) {
    const double now = seconds_now();
    const bool in_place = isatty(STDERR_FILENO);
    if (in_place ? bar.visible && now - bar.drawn_time < SECONDS_BETWEEN_DRAWINGS : now < bar.next_line_time)
        return;
    char line[80] = ""; /* a longer one might wrap, and could not be replaced */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, in_place ? "\r%s\033[K" : "%s\n", line);
    bar.drawn_time = now;
    bar.next_line_time = now + SECONDS_BETWEEN_LINES;
    bar.visible = in_place;
}

static void draw_bar(int64_t done, int64_t total, double rate) {
    const double fraction = (double)done / (double)total;
    const long long left = (long long)((double)(total - done) / rate + 0.5);
    char cells[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i + 1 <= fraction * BAR_CELLS ? '#' : '.';
    asz_cli_draw_progress("[%s] %3d%%  %.2f GB/s  %lld:%02lld left", cells, (int)(100 * fraction), rate / 1e9,
                          left / 60, left % 60);
}

/* The rate counts from the first report, which leaves out the job's set-up. */
static void draw_bytes(int64_t done, int64_t total) {
    const double now = seconds_now();
    if (!bar.started) {
        bar.started = true;
        bar.start_time = bar.drawn_time = now;
        bar.start_bytes = done;
    }
    if (now - bar.drawn_time < SECONDS_BETWEEN_DRAWINGS || done <= bar.start_bytes)
        return;
    const double rate = (double)(done - bar.start_bytes) / (now - bar.start_time);
    if (total > 0)
        draw_bar(done, total, rate);
    else
        asz_cli_draw_progress("%.2f GB  %.2f GB/s", (double)done / 1e9, rate / 1e9);
}

void asz_cli_warn(void *user, const char *message) {
    (void)user;
    asz_cli_say("warning: %s", message);
}

bool asz_cli_shows_progress(const asz_cli_session *session) {
    return asz_cli_leads() && (session->progress || (!session->quiet && isatty(STDERR_FILENO)));
}

/* By its first progress a job has chosen its device. */
static void show_progress(void *session, int64_t done, int64_t total) {
    asz_cli_name_device(session);
    if (asz_cli_shows_progress(session))
        draw_bytes(done, total);
}

asz_observer asz_cli_observer(asz_cli_session *session) {
    bar.started = false;
    return (asz_observer){show_progress, asz_cli_warn, session};
}
