#include "src/gcrun/command_line.h"

#include "config.h"
#include "os/launch.h"
#include "src/base/settings.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USAGE "usage: gcrun [OPTION...] PROGRAM [ARGUMENT...]"

struct option_name {
    char text[48];
};

void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("gcrun: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static struct option_name name_of(const struct setting *setting)
{
    struct option_name name;
    snprintf(name.text, sizeof name.text, "--%s", setting->name + strlen("GC_"));
    for (char *letter = name.text; *letter != '\0'; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower(*letter));
    return name;
}

static void print_option(const char *name, const char *value, const char *meaning)
{
    printf("  %s%-*s %s\n", name, (int)excess_over(26, strlen(name)), value, meaning);
}

static void print_help(void)
{
    static const char *const values[] = {
        [SETTING_SWITCH] = "",      [SETTING_SIZE] = "=SIZE", [SETTING_COUNT] = "=N",
        [SETTING_CHOICE] = "=WORD", [SETTING_PATH] = "=FILE",
    };
    puts(USAGE "\nRuns a program with a garbage collector as its malloc, so that leaks are "
               "reclaimed.\n");
    print_option("--stats", "", "log each collection, and the totals at exit");
    print_option("--trace", "=FILE", "short for --trace-file");
    print_option("--dotnet", "", "be the collector of a .NET program, and leave malloc alone");
    print_option("--help", "", "print this");
    print_option("--version", "", "print the version");
    puts("\nEach of these sets an environment variable: --log-file sets GC_LOG_FILE.");
    for (const struct setting *setting = setting_table; setting->name != NULL; setting++) {
        print_option(name_of(setting).text, values[setting->type], setting->meaning);
        if (setting->type == SETTING_CHOICE)
            printf("%31s(%s)\n", "", setting->choices);
    }
}

static _Noreturn void end_after_printing(void)
{
    if (fflush(stdout) != 0)
        quit(STATUS_OWN_FAILURE, "cannot write to standard output");
    exit(EXIT_SUCCESS);
}

static bool is_option(const char *argument, const char *name)
{
    return strcspn(argument, "=") == strlen(name) && strncmp(argument, name, strlen(name)) == 0;
}

static const struct setting *setting_of(const char *option)
{
    if (is_option(option, "--stats"))
        option = "--print-stats";
    else if (is_option(option, "--trace"))
        option = "--trace-file";
    for (const struct setting *setting = setting_table; setting->name != NULL; setting++)
        if (is_option(option, name_of(setting).text))
            return setting;
    fprintf(stderr, "gcrun: unknown option %s; the options are", option);
    for (const struct setting *setting = setting_table; setting->name != NULL; setting++)
        fprintf(stderr, " %s,", name_of(setting).text);
    fputs(" --stats, --trace, --dotnet, --help and --version\n", stderr);
    exit(STATUS_OWN_FAILURE);
}

/* What the options have set. */
static struct settings given;

static void apply(const struct setting *setting, const char *value)
{
    const char *one_of = setting->type == SETTING_CHOICE ? "one of " : "";
    if (value == NULL || value[0] == '\0' || !setting_parse(setting, value, &given))
        quit(STATUS_OWN_FAILURE, "%s=%s: expected %s%s", name_of(setting).text,
             value != NULL ? value : "", one_of,
             setting->type == SETTING_PATH ? "a file's name" : setting_expectation(setting));
    /* The path is absolute now, so it means the same to a child that starts elsewhere. */
    if (setting->type == SETTING_PATH)
        value = (const char *)&given + setting->offset;
    if (!os_set_environment(setting->name, value))
        quit(STATUS_OWN_FAILURE, "out of memory");
}

/* A word that was meant for something else must not become a file's name, and be overwritten. */
static void refuse_forgotten_path(const char *option, const char *following)
{
    bool is_program = os_is_program(following);
    if (following[0] == '-' || is_program)
        quit(STATUS_OWN_FAILURE, "%s needs a file's name, but %s is %s; or else write %s=%s",
             option, following, is_program ? "a program" : "an option", option, following);
}

/* Returns how many of the following arguments it took for a value. */
static size_t take_setting(const char *option, const char *following)
{
    const struct setting *setting = setting_of(option);
    const char *equals = strchr(option, '=');
    bool takes_following = equals == NULL && setting->type != SETTING_SWITCH;
    if (takes_following && following != NULL && setting->type == SETTING_PATH)
        refuse_forgotten_path(option, following);
    apply(setting, takes_following ? following : equals != NULL ? equals + 1 : "1");
    return takes_following;
}

static bool environment_asks_for_leaks(void)
{
    static struct settings all;
    for (const struct setting *setting = setting_table; setting->name != NULL; setting++)
        if (getenv(setting->name) != NULL)
            setting_parse(setting, getenv(setting->name), &all);
    return all.malloc_mode == MODE_LEAKS || all.find_leak;
}

/* Each of these would run, and not give the answer that was asked for. */
static void refuse_conflicts(bool is_dotnet)
{
    bool writes_files = given.profile[0] != '\0' || given.trace_file[0] != '\0';
    if (is_dotnet && (writes_files || given.malloc_mode != MODE_COLLECT || given.find_leak))
        quit(STATUS_OWN_FAILURE, "--dotnet has no --mode, --find-leak, --profile or --trace");
    if (writes_files && strcmp(given.profile, given.trace_file) == 0)
        quit(STATUS_OWN_FAILURE, "--profile and --trace need a file each");
    if (given.leak_exit_status != 0 && !environment_asks_for_leaks())
        quit(STATUS_OWN_FAILURE, "--leak-exit-status needs --mode=leaks");
}

struct command command_line_read(char **arguments)
{
    bool is_dotnet = false;
    while (*arguments != NULL && **arguments == '-') {
        const char *option = *arguments++;
        if (strcmp(option, "--") == 0)
            break;
        if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) {
            print_help();
            end_after_printing();
        } else if (strcmp(option, "--version") == 0) {
            puts("gcrun (" PACKAGE_NAME ") " PACKAGE_VERSION);
            end_after_printing();
        } else if (strcmp(option, "--dotnet") == 0) {
            is_dotnet = true;
        } else {
            arguments += take_setting(option, *arguments);
        }
    }
    if (*arguments == NULL)
        quit(STATUS_OWN_FAILURE, "no program is named; see gcrun --help\n" USAGE);
    refuse_conflicts(is_dotnet);
    return (struct command){arguments, is_dotnet};
}
