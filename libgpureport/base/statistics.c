#include "base/statistics.h"

#include "base/order.h"

static int compare_numbers(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

double numbers_median(number_vector *numbers)
{
    VECTOR_SORT(numbers, compare_numbers);
    return numbers->items[(numbers->count - 1) / 2] / 2 + numbers->items[numbers->count / 2] / 2;
}
