#include "synthesis/setting.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/decimal.h"
#include "base/error.h"

void asz_setting_report(asz_setting *setting, asz_synthesis_stage stage, double done) {
    const double now = asz_clock_seconds();
    if (setting->stage_began > 0)
        setting->seconds[setting->progress.stage] += now - setting->stage_began;
    setting->stage_began = now;
    setting->progress.stage = stage;
    setting->progress.done = done;
    if (setting->observer.progress != NULL)
        setting->observer.progress(setting->observer.user, &setting->progress);
}

void asz_setting_warn(const asz_setting *setting, const char *format, ...) {
    char message[ASZ_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)asz_decimal_vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (setting->warnings != NULL)
        asz_text_add(setting->warnings, "%s\n", message);
    else if (setting->observer.warning != NULL)
        setting->observer.warning(setting->observer.user, message);
}
