/* Wine 8 lacks Windows.UI.ViewManagement.UISettings, which Qt asks for the desktop's colours. This is a light desktop.

   A WinRT object begins with a pointer to its table of methods, and every table with the six of IInspectable. */
#include <windows.h>

typedef struct { const void *const *methods; } Object;
typedef struct { BYTE alpha, red, green, blue; } Colour;
enum { BACKGROUND, FOREGROUND };

static HRESULT WINAPI query_interface(Object *self, REFIID wanted, Object **found) {
    *found = self;
    return S_OK;
}

/* Both objects are static, so references need no counting. */
static ULONG WINAPI count_references(Object *self) { return 1; }
static HRESULT WINAPI not_implemented(Object *self) { return E_NOTIMPL; }
static HRESULT WINAPI ignore_listener(Object *self) { return S_OK; }

#define INSPECTABLE query_interface, count_references, count_references, not_implemented, not_implemented, not_implemented

static HRESULT WINAPI get_colour_value(Object *self, int kind, Colour *colour) {
    const Colour white = {255, 255, 255, 255}, black = {255, 0, 0, 0}, accent = {255, 0, 120, 215};
    *colour = kind == BACKGROUND ? white : kind == FOREGROUND ? black : accent;
    return S_OK;
}

/* IUISettings3 */
static const void *const settings_methods[] = {INSPECTABLE, get_colour_value, ignore_listener, ignore_listener};
static Object settings = {settings_methods};

static HRESULT WINAPI activate_instance(Object *self, Object **instance) {
    *instance = &settings;
    return S_OK;
}

/* IActivationFactory */
static const void *const factory_methods[] = {INSPECTABLE, activate_instance};
static Object factory = {factory_methods};

__declspec(dllexport) HRESULT WINAPI DllGetActivationFactory(void *class_name, Object **found) {
    *found = &factory;
    return S_OK;
}
