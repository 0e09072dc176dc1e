/* Figures that describe a list of numbers. */
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include "base/vector.h"

typedef VECTOR(double) number_vector;

/* Sorts the numbers, of which there must be one at least. */
double numbers_median(number_vector *numbers);

#endif
