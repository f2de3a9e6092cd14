"""Forms that name an action. One that was refused comes back open, with what was typed."""

from typing import Any

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.template.loader import render_to_string

register = template.Library()


class _Action(template.Node):
    def __init__(self, options: dict[str, FilterExpression], nodelist: NodeList) -> None:
        self._options, self.nodelist = options, nodelist

    def render(self, context: template.Context) -> str:
        form: dict[str, Any] = {name: one.resolve(context) for name, one in self._options.items()}
        posted, row = context["request"].POST, str(form.get("id", ""))
        form["key"] = f"{form['name']}-{row}".rstrip("-")
        form["refused"] = (posted.get("action"), posted.get("id", "")) == (form["name"], row)
        with context.push(form=form):
            fields = self.nodelist.render(context)
        shown = {"form": form, "fields": fields, "csrf_token": context.get("csrf_token")}
        return render_to_string("parts/action.html", shown)


@register.tag
def action(parser: Parser, token: Token) -> _Action:
    """{% action name="close" button="Close" %}fields{% endaction %}. See parts/action.html."""
    options = token_kwargs(token.split_contents()[1:], parser)
    nodelist = parser.parse(("endaction",))
    parser.delete_first_token()
    return _Action(options, nodelist)


@register.inclusion_tag("parts/field.html", takes_context=True)
def field(context: template.Context, name: str, label: str, **options: Any) -> dict[str, Any]:
    form, refusal, posted = context["form"], context.get("refusal"), context["request"].POST
    errors = []
    if form["refused"] and refusal:
        errors = [one.message for one in refusal.problems if one.field == name and not one.file]
        if not options.get("fixed"):
            options["value"] = posted.get(name, "")
    named = {"name": name, "label": label, "id": f"{form['key']}-{name}", "errors": errors}
    return {"kind": "text", "value": ""} | options | named


@register.filter
def item(mapping: dict[str, Any], key: str) -> Any:
    return mapping[key]
