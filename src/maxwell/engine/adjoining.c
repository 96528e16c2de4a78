/* On a host's CPUs the ranks' fields are parts of one array. A rank's halos are then its neighbours' own
 * planes, which take no memory and no copying. */
#include "maxwell/engine/state.h"

_Static_assert(ASZ_MX_ROW_ALIGNMENT % ASZ_JOINT_ALIGNMENT == 0, "a part is a number of rows");

asz_status asz_mx_adjoin_field(asz_mx_engine *engine, bool can) {
    asz_mx_sheet *field = engine->field;
    asz_mx_view layout = asz_mx_sheet_layout(field, ASZ_MX_OWN_PLANES);
    const int64_t own = can ? field->own_planes * layout.plane : 0,
                  margin = can ? (layout.count - own) / 2 : 0;
    asz_joint_array *joint = &engine->joint_field;
    ASZ_TRY(asz_joint_array_open(engine->ranks, own * field->bytes, margin * field->bytes, 2, joint));
    engine->has_joints = joint->on_any_rank;
    if (joint->own == NULL)
        return ASZ_OK;
    const int64_t below = joint->adjoins[0] ? 0 : margin, above = joint->adjoins[1] ? 0 : margin;
    layout.origin -= margin - below;
    layout.count = below + own + above;
    field->layout = layout;
    const int64_t bytes = layout.count * field->bytes;
    for (int copy = 0; copy < 2; copy++) {
        ASZ_TRY(asz_budget_charge(engine->device->budget, bytes));
        field->on_device[copy] = (asz_memory){joint->own + copy * joint->copy_bytes - below * field->bytes,
                                              bytes, engine->device->budget};
    }
    return ASZ_OK;
}

void asz_mx_release_joint_field(asz_mx_engine *engine) {
    for (int copy = 0; copy < 2; copy++) {
        asz_memory *memory = &engine->field->on_device[copy];
        if (engine->joint_field.own != NULL && memory->data != NULL) {
            asz_budget_refund(memory->budget, memory->bytes);
            *memory = (asz_memory){0};
        }
    }
    asz_joint_array_close(&engine->joint_field);
}
