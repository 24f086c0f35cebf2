/* Prices an option by Monte Carlo, and checks that another policy draws the very same paths. */
#include "../common/example.h"
#include "option.h"

#include <math.h>

enum { PATHS = 1 << 20 };

static double simulate(const char *policy_text, int threads, float *moves) {
    option_Policy policy = {};
    if (policy_text)
        must(option_parse_policy(&policy, policy_text));
    option *pricer;
    must(option_create(&pricer, nullptr, &policy, &(hyc_options){.threads = threads}));
    double mean;
    must(option_process(pricer, nullptr, &(option_Output){{moves, PATHS}, {&mean, 1}}));
    option_destroy(pricer);
    return mean * expf(-option_default_params().rate);
}

static double normal_below(double x) {
    return erfc(-x / sqrt(2)) / 2;
}

/* The formula of Black and Scholes. */
static double exact_price(option_Params p) {
    const double d = (log((double)p.spot / p.strike) + p.rate) / p.volatility + p.volatility / 2;
    return p.spot * normal_below(d) - p.strike * expf(-p.rate) * normal_below(d - p.volatility);
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "");
    static float moves[PATHS], serial_moves[PATHS];
    const double price = simulate(policy_text, 0, moves);
    simulate("cpu", 1, serial_moves);
    for (int k = 0; k < PATHS; k++)
        if (moves[k] != serial_moves[k])
            die("wrong: path %d ends at %.9g, but at %.9g on one thread", k, moves[k],
                serial_moves[k]);

    /* The estimate's standard error is about 0.012. */
    const double exact = exact_price(option_default_params());
    if (!(fabs(price - exact) < 0.05))
        die("wrong: the price is %g, not %g", price, exact);
    printf("correct: %d paths give %.3f, and the formula %.3f\n", PATHS, price, exact);
    return 0;
}
