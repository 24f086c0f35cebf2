/* Shows X.py where the members of a user's type lie and what they are, which C has no way to ask.
 * Each type in HYC_SAMPLED_TYPES gets a sample in which every scalar, up to 1,024, was assigned
 * one number. A dtype has the type's layout if assigning that number to it gives the same bytes.
 *
 * The initialiser is too long for most types and leaves out inner braces. Only a system header can
 * do that without warnings. */
#pragma GCC system_header

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wint-conversion"

/* None of its bytes is 0, as an integer or as a float or double. */
#define HYC_SAMPLE 0x7162534435261708LL
#define HYC_FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
#define HYC_DEFINE_SAMPLE(T, number)                                                               \
    static const struct {                                                                          \
        T sample;                                                                                  \
    } hyc_sample_##number = {HYC_FOUR(HYC_FOUR(HYC_FOUR(HYC_FOUR(HYC_FOUR(HYC_SAMPLE)))))};

HYC_SAMPLED_TYPES(HYC_DEFINE_SAMPLE)

#pragma GCC diagnostic pop
