extern "C" {
#include "synthesis/format/measurement_set/shim.h"
}

#include <casacore/casa/Arrays/Slicer.h>
#include <casacore/casa/Containers/Record.h>
#include <casacore/casa/OS/HostInfo.h>
#include <casacore/tables/DataMan/TSMCube.h>
#include <casacore/tables/DataMan/TiledShapeStMan.h>
#include <casacore/tables/Tables/ArrColDesc.h>
#include <casacore/tables/Tables/ArrayColumn.h>
#include <casacore/tables/Tables/RefRows.h>
#include <casacore/tables/Tables/ScalarColumn.h>
#include <casacore/tables/Tables/TableDesc.h>
#include <casacore/tables/Tables/TableRecord.h>

#include <cstdio>

using namespace casacore;

struct asz_table {
    Table table;
};

namespace {

const int TILE_VALUES = 16384, TILE_CHANNELS = 64;

template <size_t bytes> void copy_text(char (&to)[bytes], const std::string &from) {
    (void)std::snprintf(to, bytes, "%s", from.c_str());
}

void set_text(asz_table_text to, const std::string &from) {
    (void)std::snprintf(to, ASZ_TABLE_TEXT_BYTES, "%s", from.c_str());
}

/* guarded<f> is f for C, with any exception as its message. */
template <auto function, typename... Arguments> const char *guarded(Arguments... arguments) noexcept {
    thread_local asz_table_text message;
    try {
        function(arguments...);
        return nullptr;
    } catch (const std::exception &error) {
        (void)std::snprintf(message, sizeof message, "%s", error.what());
        return message;
    } catch (...) {
        return "casacore failed without saying why";
    }
}

void open_table(const char *path, asz_table **table) {
    /* casacore finds this on first use, without a lock, so reading threads must not be the first. */
    [[maybe_unused]] static const auto memory = HostInfo::memoryTotal(true);
    *table = new asz_table{Table(path, TableLock(TableLock::NoLocking))};
}

void open_subtable(asz_table *parent, const char *name, asz_table **table) {
    *table = new asz_table{parent->table.keywordSet().asTable(name, TableLock(TableLock::NoLocking))};
}

void open_scratch(const char *path, asz_table **table) {
    Table scratch(path, TableLock(TableLock::PermanentLocking), Table::Update);
    /* Otherwise its destructor writes, and a full disk there ends the process. */
    scratch.markForDelete();
    if (scratch.storageOption().option() != StorageOption::SepFile)
        throw AipsError("its columns share one container file, which a killed run could damage");
    *table = new asz_table{scratch};
}

void close_table(asz_table *table) {
    delete table;
}

void load_managers(asz_table *table) {
    (void)table->table.dataManagerInfo();
}

void count_rows(asz_table *table, int64_t *rows) {
    *rows = static_cast<int64_t>(table->table.nrow());
}

void describe_column(asz_table *table, const char *column, asz_column_facts *facts) {
    *facts = {};
    facts->exists = table->table.tableDesc().isColumn(column);
    if (!facts->exists || !table->table.isRootTable())
        return;
    const DataManager *manager = table->table.findDataManager(column, true);
    facts->stored = manager->isStorageManager();
    copy_text(facts->manager, manager->dataManagerType());
    copy_text(facts->file, "table.f" + std::to_string(manager->sequenceNr()));
}

void list_complex_columns(asz_table *table, asz_table_text names) {
    const TableDesc &columns = table->table.tableDesc();
    std::string list;
    for (uInt i = 0; i < columns.ncolumn(); i++)
        if (columns[i].dataType() == TpComplex)
            list += (list.empty() ? "" : ", ") + columns[i].name();
    set_text(names, list);
}

void find_empty_cells(asz_table *table, const char *column, bool *has) {
    const TableColumn cells(table->table, column);
    *has = false;
    for (rownr_t row = 0; row < cells.nrow() && !*has; row++)
        *has = !cells.isDefined(row) || cells.shape(row).product() == 0;
}

void get_shape(asz_table *table, const char *column, int64_t row, int64_t shape[2]) {
    const TableColumn cells(table->table, column);
    const IPosition found = cells.isDefined(row) ? cells.shape(row) : IPosition();
    shape[0] = found.empty() ? 0 : found[0];
    shape[1] = shape[0] == 0 ? 0 : found.product() / shape[0];
}

void get_text(asz_table *table, const char *column, int64_t row, asz_table_text text) {
    set_text(text, TableColumn(table->table, column).asString(row));
}

std::string frame_of_row(const Table &table, const TableRecord &measure, int64_t row) {
    if (!measure.isDefined("VarRefCol"))
        return measure.isDefined("Ref") ? measure.asString("Ref") : "";
    const TableColumn frames(table, measure.asString("VarRefCol"));
    if (frames.columnDesc().dataType() == TpString)
        return frames.asString(row);
    const int code = frames.asInt(row);
    if (measure.isDefined("TabRefCodes")) {
        const std::vector<Int> codes = measure.toArrayInt("TabRefCodes").tovector();
        for (size_t i = 0; i < codes.size(); i++)
            if (codes[i] == code)
                return measure.asArrayString("TabRefTypes").tovector().at(i);
    }
    return std::to_string(code);
}

void get_frame(asz_table *table, const char *column, int64_t row, asz_table_text frame, asz_table_text unit) {
    const TableRecord keywords = TableColumn(table->table, column).keywordSet();
    const bool has_frame = keywords.isDefined("MEASINFO"), has_unit = keywords.isDefined("QuantumUnits");
    set_text(frame, has_frame ? frame_of_row(table->table, keywords.asRecord("MEASINFO"), row) : "");
    set_text(unit, has_unit ? keywords.asArrayString("QuantumUnits").tovector().at(0) : "");
}

RefRows rows_of(const asz_cells &cells) {
    std::vector<rownr_t> slices;
    for (const asz_row_run *run = cells.runs; run < cells.runs + cells.run_count; run++)
        for (const int64_t number : {run->first, run->first + (run->count - 1) * run->stride, run->stride})
            slices.push_back(number);
    return {Vector<rownr_t>(slices), true};
}

/* On the caller's memory. */
template <typename Value> Array<Value> array_of(const asz_cells &cells, const RefRows &rows, void *data) {
    IPosition shape = IPosition(2, cells.width, cells.length).getFirst(cells.axes);
    shape.append(IPosition(1, static_cast<ssize_t>(rows.nrows())));
    return {shape, static_cast<Value *>(data), SHARE};
}

Slicer slice_of(const asz_cells &cells) {
    return {IPosition(2, 0, cells.first), IPosition(2, cells.width, cells.length)};
}

template <typename Value> void get_as(const Table &table, const asz_cells &cells, void *data) {
    const RefRows rows = rows_of(cells);
    Array<Value> array = array_of<Value>(cells, rows, data);
    if (cells.axes == 0) {
        Vector<Value> vector(array);
        ScalarColumn<Value>(table, cells.column).getColumnCells(rows, vector);
    } else if (cells.length == cells.whole_length) {
        ArrayColumn<Value>(table, cells.column).getColumnCells(rows, array);
    } else {
        ArrayColumn<Value>(table, cells.column).getColumnCells(rows, slice_of(cells), array);
    }
}

void get_cells(asz_table *table, const asz_cells *cells, void *data) {
    static constexpr decltype(&get_as<Bool>) by_type[] = {get_as<Bool>, get_as<Int>, get_as<Float>,
                                                          get_as<Double>, get_as<Complex>};
    by_type[cells->type](table->table, *cells, data);
}

IPosition tile_for(const IPosition &cell) {
    const ssize_t channels = std::min<ssize_t>(cell[1], TILE_CHANNELS);
    return {cell[0], channels, TILE_VALUES / (cell[0] * channels)};
}

bool has_manager(const Table &table, const String &name) {
    const Record managers = table.dataManagerInfo();
    for (int i = 0; i < static_cast<int>(managers.size()); i++)
        if (managers.subRecord(i).asString("NAME") == name)
            return true;
    return false;
}

void add_column(asz_table *table, const char *column, const char *like) {
    const TableColumn model(table->table, like);
    const rownr_t rows = table->table.nrow();
    const IPosition first = model.shape(0);
    bool uniform = true;
    if (model.shapeColumn().empty())
        for (rownr_t row = 1; row < rows && uniform; row++)
            uniform = model.shape(row).isEqual(first);

    std::string manager = std::string("Tiled") + column;
    /* A column that was renamed leaves its manager's name taken. */
    while (has_manager(table->table, manager))
        manager += '_';
    table->table.addColumn(uniform ? ArrayColumnDesc<Complex>(column, first, ColumnDesc::FixedShape)
                                   : ArrayColumnDesc<Complex>(column, 2),
                           TiledShapeStMan(manager, tile_for(first)));
    ArrayColumn<Complex> added(table->table, column);
    for (rownr_t row = 0; row < rows && !uniform; row++)
        if (model.isDefined(row))
            added.setShape(row, model.shape(row), tile_for(model.shape(row)));
}

void put_cells(asz_table *table, const asz_cells *cells, const void *data) {
    ArrayColumn<Complex> column(table->table, cells->column);
    const IPosition shape(2, cells->width, cells->whole_length);
    if (column.shapeColumn().empty())
        for (const asz_row_run *run = cells->runs; run < cells->runs + cells->run_count; run++)
            for (int64_t i = 0, row = run->first; i < run->count; i++, row += run->stride)
                if (!column.isDefined(row) || column.shape(row).product() == 0)
                    column.put(row, Array<Complex>(shape, Complex()));
    const RefRows rows = rows_of(*cells);
    const Array<Complex> array = array_of<Complex>(*cells, rows, const_cast<void *>(data));
    if (cells->length == cells->whole_length)
        column.putColumnCells(rows, array);
    else
        column.putColumnCells(rows, slice_of(*cells), array);
}

void flush_tiles(asz_table *table, const char *column) {
    auto *manager = dynamic_cast<TiledStMan *>(table->table.findDataManager(column, true));
    for (uInt i = 0; manager != nullptr && i < manager->nhypercubes(); i++)
        manager->getTSMCube(i)->flushCache();
}

void flush_table(asz_table *table) {
    table->table.rwKeywordSet();
    table->table.flush();
}

} // namespace

extern "C" __attribute__((visibility("default"))) const asz_casacore_shim ASZ_CASACORE_SHIM = {
    guarded<open_table>,       guarded<open_subtable>,
    guarded<open_scratch>,     close_table,
    guarded<load_managers>,    guarded<count_rows>,
    guarded<describe_column>,  guarded<list_complex_columns>,
    guarded<find_empty_cells>, guarded<get_shape>,
    guarded<get_text>,         guarded<get_frame>,
    guarded<get_cells>,        guarded<add_column>,
    guarded<put_cells>,        guarded<flush_table>,
    guarded<flush_tiles>,
};
