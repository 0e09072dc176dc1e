/* What the labels and resources of a Kubernetes node mean, however kubectl printed them. */
#ifndef PARSE_KUBERNETES_NODE_H
#define PARSE_KUBERNETES_NODE_H

#include "facts/telemetry/kubernetes.h"
#include "parse/parsers.h"

#define MAX_UNITS 1000000

/* Made on first use. NULL fails the context. */
struct kubernetes *kubernetes_of(struct facts *facts);

/* A quantity from 0 to `max`. */
struct reading kube_amount(struct text text, double max);
/* The resource's units, or NULL. */
struct kube_units *kube_find_units(const kube_units_vector *all, struct text resource);
/* The same, but added if the resource is a GPU's. */
struct kube_units *kube_add_units(struct parse *parse, kube_units_vector *all,
                                  struct text resource);

void kube_node_label(struct parse *parse, struct kube_node *node, struct text key,
                     struct text value);
void kube_node_capacity(struct parse *parse, struct kube_node *node, struct text resource,
                        struct reading count);
/* After the capacity. */
void kube_node_allocatable(struct kube_node *node, struct text resource, struct reading count);
/* Adds a copy to the facts, if the node has GPUs. */
void kube_node_keep(struct parse *parse, const struct kube_node *node);

#endif
