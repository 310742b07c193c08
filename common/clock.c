/* Time in seconds. */
#include "common/clock.h"

#include <limits.h>
#include <time.h>

static double
read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double
clock_now(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

double
clock_wall(void)
{
	return read_clock(CLOCK_REALTIME);
}

int
clock_ms_until(double deadline)
{
	double left = (deadline - clock_now()) * 1000;

	if (left <= 0)
		return 0;
	return left >= INT_MAX - 1 ? INT_MAX : (int)left + 1;
}
