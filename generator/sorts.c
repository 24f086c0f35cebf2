/* The names for the functions of each %sort. */
#include "generator/describe.h"

#include "base/rules.h"

static void describe_columns(const description *self, scope *item, const hyc_routine *routine) {
    for (int k = 0; k < routine->access_count; k++) {
        if (routine->accesses[k].mode == HYC_READ) /* the count of its lists */
            continue;
        const int number = routine->accesses[k].buffer;
        const hyc_buffer *buffer = &self->spec->algorithm.buffers[number];
        const char *type = self->spec->buffers[number].type_name;
        scope *column = add_view(item, "columns", self->buffers[number]);
        set_text(column, "position", "%d", k);
        set_text(column, "row_extents", "%s", "");
        for (int axis = 1; axis < buffer->rank; axis++)
            append_text(column, "row_extents", "", " * hyc_run->sizes[%d]", buffer->extents[axis]);
        if (k == 0) {
            set_text(item, "key", "%s", buffer->name);
            set_text(item, "key_type", "%s", type);
            set_text(item, "rows", "hyc_run->sizes[%d]", buffer->extents[0]);
            set_text(item, "capacity", "hyc_run->sizes[%d]",
                     hyc_capacity_of(&self->spec->algorithm, buffer->extents[0]));
        } else if (buffer->rank == 1) {
            set_text(item, "value_type", "%s", type);
        }
    }
}

void describe_sorts(const description *self) {
    set_list(self->names, "sorts");
    set_list(self->names, "gpu_sorts");
    for (int k = 0; k < self->spec->algorithm.routine_count; k++) {
        const hyc_routine *routine = &self->spec->algorithm.routines[k];
        scope *item = self->routines[k];
        const bool sorts = routine->flags & HYC_SORT;
        set_flag(item, "cpu_sort", sorts && !(routine->flags & HYC_GPU_ONLY));
        set_flag(item, "gpu_sort", sorts && !(routine->flags & HYC_CPU_ONLY));
        if (!sorts)
            continue;
        set_text(item, "value_type", "void");
        describe_columns(self, item, routine);
        add_view(self->names, "sorts", item);
        if (!(routine->flags & HYC_CPU_ONLY))
            add_view(self->names, "gpu_sorts", item);
    }
}
