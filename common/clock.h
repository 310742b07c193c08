/* Time in seconds. */
#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

/* From an arbitrary start, and never set back: for deadlines. */
double clock_now(void);

/* Since 1970: for records. */
double clock_wall(void);

/* The milliseconds until a clock_now() deadline, for poll(); 0 once past. */
int clock_ms_until(double deadline);

#endif
