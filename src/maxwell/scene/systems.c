/* Which systems there are, and that each acts on the others. */
#include <strings.h>

#include "base/c_locale.h"
#include "base/sizes.h"
#include "maxwell/scene/subjects.h"

enum { MOST_SYSTEMS = 1024 };

static void check_name(const asz_mx_system *systems, int index) {
    static const char *const taken[] = {"exec", "restart", "inp", "ExternalSource"};
    const asz_mx_reader *reader = &systems[index].reader;
    for (int i = 0; i < ASZ_COUNT_OF(taken); i++)
        if (strcasecmp_l(reader->space, taken[i], asz_c_locale()) == 0)
            asz_mx_refuse(reader, reader->place, "the name '%s' has another use, and cannot be a system's",
                          reader->space);
    for (int i = 0; i < index; i++)
        if (strcasecmp_l(reader->space, systems[i].reader.space, asz_c_locale()) == 0)
            asz_mx_refuse(reader, reader->place, "two systems are named '%s'; names ignore case",
                          reader->space);
}

void asz_mx_refuse_matter(const asz_mx_reader *top) {
    const asz_mx_table block = asz_mx_block(top, "Systems", MOST_SYSTEMS);
    if (block.count == 0)
        asz_mx_refuse(top, block.place,
                      "an input without %%Systems is one of electrons, which are not supported; for light, "
                      "give that block the row 'Maxwell' | maxwell");
    for (int i = 0; i < block.count; i++) {
        asz_mx_table row = asz_mx_row(block, i);
        const char *name = asz_mx_string(asz_mx_next_if_any(&row, "the name"));
        const asz_mx_item type = asz_mx_next_if_any(&row, "the type");
        const asz_mx_keyword *word = asz_mx_keyword_of(type, ASZ_MX_SYSTEMS);
        if (word != NULL && word->meaning == ASZ_MX_LACKED)
            asz_mx_refuse(top, type.place,
                          "the system '%s' is of type %s, which is not supported: there are no electrons or "
                          "particles here, only maxwell, linear_medium and dispersive_medium",
                          name, word->name);
    }
}

static asz_mx_system read_system(asz_mx_table row) {
    asz_mx_system system = {.reader = *row.reader};
    system.reader.place = row.place;
    system.reader.space = asz_mx_safe_name(asz_mx_next(&row, "the name"));
    system.kind = (asz_mx_system_kind)asz_mx_choice(asz_mx_next(&row, "the type"), ASZ_MX_SYSTEMS,
                                                    ASZ_MX_LINEAR_SYSTEM);
    asz_mx_end_row(&row);
    return system;
}

static bool includes(asz_mx_table names, int mode, const char *partner) {
    bool listed = false;
    while (asz_mx_has_more(&names))
        listed |= strcasecmp_l(asz_mx_string(asz_mx_next(&names, "a partner")), partner, asz_c_locale()) == 0;
    return mode == ASZ_MX_ALL_PARTNERS || (mode == ASZ_MX_ONLY_PARTNERS && listed) ||
           (mode == ASZ_MX_ALL_EXCEPT && !listed);
}

static void check_interaction(const asz_mx_reading *reading, const asz_mx_system *system, asz_mx_table row) {
    static const struct {
        asz_mx_system_kind from, on;
    } acts[] = {
        [ASZ_MX_MEDIUM_ON_FIELD] = {ASZ_MX_LINEAR_SYSTEM, ASZ_MX_FIELD_SYSTEM},
        [ASZ_MX_CURRENT_ON_FIELD] = {ASZ_MX_DISPERSIVE_SYSTEM, ASZ_MX_FIELD_SYSTEM},
        [ASZ_MX_FIELD_ON_MEDIUM] = {ASZ_MX_FIELD_SYSTEM, ASZ_MX_DISPERSIVE_SYSTEM},
    };
    const int type =
        asz_mx_choice(asz_mx_next(&row, "the type"), ASZ_MX_INTERACTIONS, ASZ_MX_AMONG_PARTICLES);
    const int mode = asz_mx_choice(asz_mx_next(&row, "the mode"), ASZ_MX_PARTNERS, ASZ_MX_ALL_PARTNERS);
    if (type == ASZ_MX_AMONG_PARTICLES || acts[type].on != system->kind)
        return;
    for (int i = 0; i < reading->system_count && !asz_mx_failed(row.reader); i++) {
        const asz_mx_system *partner = &reading->systems[i];
        if (partner->kind == acts[type].from && !includes(row, mode, partner->reader.space))
            asz_mx_refuse(row.reader, row.place,
                          "%%Interactions keeps '%s' from acting on '%s', which is not supported: the field "
                          "and the media are always coupled",
                          partner->reader.space, system->reader.space);
    }
}

static void check_coupling(const asz_mx_reading *reading) {
    for (int i = 0; i < reading->system_count; i++) {
        const asz_mx_table block = asz_mx_block(&reading->systems[i].reader, "Interactions", 16);
        for (int row = 0; row < block.count; row++)
            check_interaction(reading, &reading->systems[i], asz_mx_row(block, row));
    }
    const asz_mx_item given = asz_mx_variable(reading->field, "MaxwellHamiltonianOperator");
    const bool linear = reading->count_of[ASZ_MX_LINEAR_SYSTEM] > 0;
    const bool with_media = asz_mx_choice(given, ASZ_MX_OPERATORS, linear);
    if (linear && !with_media)
        asz_mx_refuse_item(given, "must be faraday_ampere_medium, since there is a linear_medium");
    if (with_media && reading->system_count == 1)
        asz_mx_refuse_item(given, "is faraday_ampere_medium, but %%Systems has no medium");
}

void asz_mx_read_systems(const asz_mx_reader *top, asz_mx_reading *reading) {
    const asz_mx_table block = asz_mx_block(top, "Systems", MOST_SYSTEMS);
    asz_mx_refuse_matter(top);
    asz_mx_system *systems = asz_mx_reserve(top, block.count, sizeof *systems);
    for (int i = 0; systems != NULL && i < block.count; i++) {
        systems[i] = read_system(asz_mx_row(block, i));
        check_name(systems, i);
        if (++reading->count_of[systems[i].kind] > 1 && systems[i].kind == ASZ_MX_FIELD_SYSTEM)
            asz_mx_refuse(top, systems[i].reader.place, "a second maxwell system is not supported");
        if (systems[i].kind == ASZ_MX_FIELD_SYSTEM)
            reading->field = &systems[i].reader;
    }
    if (reading->field == NULL)
        asz_mx_refuse(top, block.place, "%%Systems has no system of type maxwell");
    if (systems == NULL || reading->field == NULL || asz_mx_failed(top))
        return;
    reading->systems = systems;
    reading->system_count = block.count;
    reading->scene->name = reading->field->space;
    check_coupling(reading);
}
