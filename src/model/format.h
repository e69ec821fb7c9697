/* What names a saved model. docs/model-format.md describes the rest. */
#ifndef LISSOM_MODEL_FORMAT_H
#define LISSOM_MODEL_FORMAT_H

#define LSM_FORMAT_NAME "lissom-model"
#define LSM_FORMAT_VERSION 1

/* In the order of lsm_form. */
static const char *const lsm_form_names[] = {"cells", "distinct", "bins"};

#endif
