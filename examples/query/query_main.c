/* Filters, groups and ranks a table in columns, and compares the result with plain loops. */
#include "../common/example.h"
#include "query.h"

enum { ORDERS = 200000, CUSTOMERS = 5000, DAYS = 365, SINCE = 335, TOP = 10 };

static int *random_column(int limit) {
    int *column = allocate(ORDERS, sizeof *column);
    for (int i = 0; i < ORDERS; i++)
        column[i] = (int)((double)random_unit() * limit);
    return column;
}

static int best_customer(const int64_t *totals) {
    int best = 0;
    for (int c = 1; c < CUSTOMERS; c++)
        if (totals[c] > totals[best])
            best = c;
    return best;
}

int main(int argc, char **argv) {
    const char *policy_text = take_policy(&argc, &argv, "");
    int *day = random_column(DAYS), *customer = random_column(CUSTOMERS);
    int *cents = random_column(10000);

    query_Policy policy = {};
    if (policy_text)
        must(query_parse_policy(&policy, policy_text));
    query *ranking;
    must(query_create(&ranking, &(query_Params){.since = SINCE}, &policy, nullptr));
    static int who[CUSTOMERS];
    static int64_t spent[CUSTOMERS], totals[CUSTOMERS];
    int count;
    query_Input in = {
        .day = {day, ORDERS}, .customer = {customer, ORDERS}, .cents = {cents, ORDERS}};
    query_Output out = {.count = {&count, 1}, .who = {who, CUSTOMERS}, .spent = {spent, CUSTOMERS}};
    must(query_process(ranking, &in, &out));

    if (count != TOP)
        die("wrong: %d customers, not %d", count, TOP);
    for (int i = 0; i < ORDERS; i++)
        if (day[i] >= SINCE)
            totals[customer[i]] += cents[i];
    for (int k = 0; k < count; k++) {
        int best = best_customer(totals);
        printf("customer %4d spent %7.2f\n", who[k], (double)spent[k] / 100);
        if (who[k] != best || spent[k] != totals[best])
            die("wrong: expected customer %d with %lld cents", best, (long long)totals[best]);
        totals[best] = 0;
    }
    printf("correct: the top %d of %d customers; %llu bytes came from the GPU\n", count, CUSTOMERS,
           (unsigned long long)query_stats(ranking).bytes_to_cpu);

    query_destroy(ranking);
    free(day);
    free(customer);
    free(cents);
    return 0;
}
