/* The message of a kernel's false assertion, as the kernel leaves it in mapped host memory. */
#ifndef HYCUDA_KIT_REPORT_SLOT_H
#define HYCUDA_KIT_REPORT_SLOT_H

enum { HYC_REPORT_VALUES = 24, HYC_REPORT_BYTES = 1024 };
enum { HYC_REPORT_FREE, HYC_REPORT_CLAIMED, HYC_REPORT_WRITTEN };

/* The first failure since the host last looked. */
typedef struct hyc_report_slot {
    unsigned state;
    int routine;
    unsigned value_count;
    union hyc_report_value {
        long long integer; /* for a string, its offset in `text` */
        double real;
    } values[HYC_REPORT_VALUES]; /* the format, then its arguments */
    char text[HYC_REPORT_BYTES];
} hyc_report_slot;

#endif
