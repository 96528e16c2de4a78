#include "maxwell/scene/scene.h"

#include "base/sizes.h"
#include "maxwell/scene/subjects.h"

static asz_mx_reader top_reader(const asz_inp_source *source, asz_inp *inp, asz_failure *failure) {
    return (asz_mx_reader){
        .inp = inp, .place.file = source->path != NULL ? source->path : "inp", .failure = failure};
}

/* An input of electrons stumbles over their keywords first, which is not its real fault. */
static asz_status explain_failure(asz_inp_source source, asz_status status) {
    asz_failure first = {0}, matter = {0};
    asz_failure_keep(&first, status);
    source.observer = NULL;
    source.blocks_only = true;
    asz_inp *inp = NULL;
    if (asz_inp_open(&source, &inp) == ASZ_OK &&
        (asz_inp_has(inp, NULL, "Systems", true) || asz_inp_has(inp, NULL, "Coordinates", true))) {
        const asz_mx_reader top = top_reader(&source, inp, &matter);
        asz_mx_block(&top, "Systems", INT32_MAX);
        if (!asz_mx_failed(&top))
            asz_mx_refuse_matter(&top);
        else
            matter = first;
    }
    asz_inp_close(inp);
    return asz_failure_raise(matter.status != ASZ_OK ? &matter : &first);
}

static asz_status read_scene(const asz_inp_source *source, asz_mx_scene *scene) {
    static void (*const subjects[])(asz_mx_reading *) = {
        asz_mx_read_settings, asz_mx_read_grid,    asz_mx_read_media,    asz_mx_read_waves,
        asz_mx_read_currents, asz_mx_read_outputs, asz_mx_read_monitors,
    };
    asz_failure failure = {0};
    const asz_mx_reader top = top_reader(source, scene->inp, &failure);
    asz_mx_reading reading = {.scene = scene};
    asz_mx_read_systems(&top, &reading);
    for (int i = 0; i < ASZ_COUNT_OF(subjects) && !asz_mx_failed(&top); i++)
        subjects[i](&reading);
    ASZ_TRY(asz_failure_raise(&failure));
    asz_inp_warn_of_unused(scene->inp);
    return ASZ_OK;
}

asz_status asz_mx_scene_open(const asz_inp_source *source, asz_mx_scene *scene) {
    asz_inp_keyword keywords[ASZ_MX_MOST_KEYWORDS] = {0};
    for (int i = 0; asz_mx_keywords[i].name != NULL; i++) {
        const asz_mx_keyword *word = &asz_mx_keywords[i];
        keywords[i] = (asz_inp_keyword){word->name, word->value, UINT64_C(1) << word->family};
    }
    asz_inp_source with_keywords = *source;
    with_keywords.keywords = keywords;
    *scene = (asz_mx_scene){0};
    asz_status status = asz_inp_open(&with_keywords, &scene->inp);
    if (status == ASZ_OK)
        status = read_scene(source, scene);
    else if (status == ASZ_BAD_INPUT && !asz_inp_is_piped(source))
        status = explain_failure(with_keywords, status);
    if (status != ASZ_OK)
        asz_mx_scene_close(scene);
    return status;
}

void asz_mx_scene_close(asz_mx_scene *scene) {
    asz_inp_close(scene->inp);
    *scene = (asz_mx_scene){0};
}
