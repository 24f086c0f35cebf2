#include "generator/loops/trains.h"

#include "generator/loops/nests.h"

static void describe_car(const loop_writer *writer, scope *car, int chain) {
    const loop loop = chain_loop(writer->model, chain);
    const hyc_routine *shape = loop_shape(writer->model, &loop);
    set_text(car, "chain", "%d", chain);
    set_text(car, "steps", "%d", loop.member_count);
    set_text(car, "inner", "%s",
             shape->rank > 1 ? scope_format(car, "hyc_run->sizes[%d]", shape->bounds[1]) : "1");
    for (int member = 0; member < loop.member_count; member++)
        append_text(car, "asserts", " | ", "hyc_asserts_%s",
                    writer->model->algorithm.routines[loop.members->routines[member]].name);
    set_text(
        car, "car", "%s",
        fill_template(car, nest_of_chain(writer->model, chain) >= 0
                               ? "hyc::nests::NestCar<hyc_pass_${chain}_0>(&hyc_car_${place})"
                               : "hyc::nests::ChainCar<hyc_chain_${chain}, hyc_scope, (${asserts}) "
                                 "!= 0>(&hyc_car_${place}, hyc_scope_of(hyc_run), ${inner})"));
}

void describe_trains(const loop_writer *writer) {
    const model *m = writer->model;
    set_list(writer->names, "trains");
    scope *train = nullptr;
    for (int s = 0, operands = 0; s < m->algorithm.step_count; s++) {
        const hyc_step *step = &m->algorithm.steps[s];
        if (step->train.steps == 0 || step->member > 0)
            continue;
        if (step->train.place == 0) {
            train = add_item(writer->names, "trains");
            set_text(train, "first_step", "%d", s);
            operands = 0;
        }
        const int chain = (int)(step->chain - m->chains);
        const loop loop = chain_loop(m, chain);
        append_text(train, "title", ", then ", "%s", loop_title(writer, &loop));
        scope *car = add_item(train, "cars");
        set_text(car, "place", "%d", step->train.place);
        set_text(car, "first_operand", "%d", operands);
        describe_car(writer, car, chain);
        operands += loop.operand_count;
    }
}
