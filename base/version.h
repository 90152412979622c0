#pragma once

#define MUNIMENT_VERSION "0.1.0"
