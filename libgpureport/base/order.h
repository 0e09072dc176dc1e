/* For comparison functions. */
#ifndef BASE_ORDER_H
#define BASE_ORDER_H

/* -1, 0 or 1, for two numbers of any one type. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
