package main

import (
	"encoding/xml"
	"math"
	"os"
)

// The colours of charts: Skerry's first, then those of peers, told apart by the colour-blind too.
var palette = []string{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"}

const (
	ink  = "#222222"
	rule = "#cccccc"
)

// svgNamespace goes on every element, or the encoder would put it in none, and viewers would not draw it.
const svgNamespace = "http://www.w3.org/2000/svg"

// A drawing is an SVG document. The XML encoder keeps names of scenes and peers as text.
type drawing struct {
	XMLName  xml.Name `xml:"http://www.w3.org/2000/svg svg"`
	Width    int      `xml:"width,attr"`
	Height   int      `xml:"height,attr"`
	Font     string   `xml:"font-family,attr"`
	FontSize int      `xml:"font-size,attr"`
	Elements []element
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
}

func newDrawing(width, height int, title, caption string) *drawing {
	d := &drawing{Width: width, Height: height, Font: "sans-serif", FontSize: 12}
	d.add("title", title)
	d.box(0, 0, float64(width), float64(height), "white")
	d.add("text", title, "x", "16", "y", "26", "font-size", "16", "fill", ink)
	d.label(16, 46, "start", ink, caption)
	return d
}

// add adds an element, whose attributes are names and values in turn.
func (d *drawing) add(name, text string, attributes ...string) {
	e := element{XMLName: xml.Name{Space: svgNamespace, Local: name}, Text: text}
	for i := 0; i < len(attributes); i += 2 {
		e.Attributes = append(e.Attributes, xml.Attr{Name: xml.Name{Local: attributes[i]}, Value: attributes[i+1]})
	}
	d.Elements = append(d.Elements, e)
}

func px(x float64) string { return fixed(x, 1) }

func (d *drawing) box(x, y, width, height float64, colour string) {
	d.add("rect", "", "x", px(x), "y", px(y), "width", px(math.Max(width, 1)), "height", px(height), "fill", colour)
}

func (d *drawing) label(x, y float64, anchor, colour, text string) {
	d.add("text", text, "x", px(x), "y", px(y), "text-anchor", anchor, "fill", colour)
}

func (d *drawing) line(x1, y1, x2, y2 float64, colour string) {
	d.add("line", "", "x1", px(x1), "y1", px(y1), "x2", px(x2), "y2", px(y2), "stroke", colour, "stroke-width", "1.5")
}

func (d *drawing) dot(x, y float64, colour string) {
	d.add("circle", "", "cx", px(x), "cy", px(y), "r", "4", "fill", colour)
}

func (d *drawing) save(path string) error {
	text, err := xml.MarshalIndent(d, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}
